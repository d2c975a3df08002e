// The Datasets tab. Every change draws the sheet again, and the command is always that of the sheet.

import "./file-drop.js";
import "./colour-list.js";
import { announceInput, capitalised, element, find, findAll } from "./dom.js";
import { fill, showWhatApplies, stateOf, valuesOf } from "./fields.js";
import { recalled, remember, save } from "./memory.js";
import { Messages } from "./messages.js";
import { Task, about, urlOf } from "./server.js";

const SLIDING_MS = 150;
const KNOBS = {
  typefaces: "Typeface variety", spacing: "Letter spacing", pitch: "Fixed pitch", vertical: "Vertical",
  sideways: "Sideways", curve: "Curved", tilt: "Tilt in degrees", perspective: "Perspective", padding: "Least margin",
  margins: "Added margin", neighbours: "Nearby text", painter: "Texture", paper: "Ink on paper", border: "Sign edges",
  outline: "Outlines", light: "Shade and glare", dots: "Dot matrix", fading: "Faded print", photocopy: "Photocopies",
  blur: "Blur", noise: "Noise",
};

const panel = find("#dataset-panel");
const sheet = find(".outcome .wall", panel);
const messages = new Messages(find(".outcome .messages", panel));
const task = new Task();
let awake = false;
let cropsShown = null;

for (const [place, value] of Object.keys(about.scenes).entries()) {
  const choice = element("input", { type: "radio", name: "scene", value, checked: place === 0 });
  choice.oninput = () => setKnobs(value);
  find("#scenes").append(element("label", {}, choice, capitalised(value)));
}
for (const [knob, max] of Object.entries(about.knobs)) {
  const slider = element("input", { type: "range", name: `set.${knob}`, id: `knob-${knob}`, min: 0, max, step: max > 10 ? 0.5 : 0.005 });
  const name = element("label", { htmlFor: slider.id, title: knob }, KNOBS[knob] ?? capitalised(knob));
  find("#knobs").append(element("div", {}, name, element("span", { ariaHidden: "true" }), slider));
}
find("[name=format]", panel).append(...about.trainers.filter((name) => name !== "tsv").map((name) => new Option(name)));

function setKnobs(scene) {
  fill(panel, Object.fromEntries(Object.entries(about.scenes[scene]).map(([knob, value]) => [`set.${knob}`, value])));
}

const figure = (file, alt, ...caption) =>
  element("figure", {}, element("img", { src: urlOf(file), alt }), ...caption.map((text) => element("figcaption", { dir: "auto" }, text)));

function showFields() {
  showWhatApplies(panel);
  for (const slider of findAll("#knobs input")) slider.previousSibling.textContent = slider.value;
  const state = stateOf(panel);
  const places = findAll("[name^='places.']", panel);
  for (const place of places) place.placeholder = state[place.name.split(".")[1]]?.name ?? "";
  find("#paths-hint").hidden = places.every((place) => place.parentElement.hidden);
  if (state.crops === cropsShown) return;
  cropsShown = state.crops;
  const samples = state.crops?.samples ?? [];
  find("#own-crops").replaceChildren(...samples.map((file, place) => figure(file, `Your crop ${place + 1}`)));
}

function showCommand(command) {
  // In boxes of their own, flags do not break at their hyphens.
  const parts = command.split(/( )/).map((part) => (part.trim() ? element("span", {}, part) : part));
  find("#command").replaceChildren(...parts);
  find("#copy").disabled = !command;
  find("#copied").textContent = "";
}

function draw(delay) {
  messages.clear();
  showCommand("");
  sheet.ariaBusy = "true";
  find(".empty p", panel).textContent = "Drawing…";
  task.run("sheet", valuesOf(panel), {
    sheet: ({ pictures, command }) => {
      sheet.replaceChildren(...pictures.map(({ file, text }) => figure(file, `A picture of “${text}”`, text)));
      showCommand(command);
    },
    notice: messages.notice,
    error: (text) => {
      sheet.replaceChildren();
      find(".empty p", panel).textContent = "Nothing can be drawn with these settings.";
      messages.error(text);
    },
    end: () => {
      sheet.ariaBusy = "false";
      find(".empty", panel).hidden = sheet.children.length > 0;
    },
  }, delay);
}

/** Nothing is drawn until the tab is first opened. */
export function wakeDatasets() {
  if (!awake) draw(0);
  awake = true;
}

for (const drop of findAll("file-drop", panel)) {
  drop.addEventListener("input", () => fill(panel, { [`places.${drop.getAttribute("name")}`]: "" }));
}
for (const form of findAll("form", panel)) form.onsubmit = (event) => event.preventDefault();
panel.addEventListener("input", () => {
  showFields();
  draw(SLIDING_MS);
  save();
});
find("#reset-knobs").onclick = () => {
  setKnobs(stateOf(panel).scene);
  announceInput(panel);
};
find("#shuffle").onclick = () => {
  fill(panel, { seed: Math.floor(Math.random() * 1e6) });
  announceInput(panel);
};
find("#copy").onclick = () =>
  navigator.clipboard.writeText(find("#command").textContent).then(
    () => (find("#copied").textContent = "Copied"),
    () => getSelection().selectAllChildren(find("#command")),
  );

setKnobs(Object.keys(about.scenes)[0]);
fill(panel, recalled.datasets);
remember("datasets", () => stateOf(panel));
showFields();
