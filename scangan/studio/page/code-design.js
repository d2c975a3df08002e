// The Codes tab's design fields: looks, the picture's subject and the paper.

import { boxing } from "./boxing.js";
import { announceInput, capitalised, element, find, findAll, sharesOf, withinOne } from "./dom.js";
import { valuesOf } from "./fields.js";
import { about, showFile, urlOf } from "./server.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ARROW_STEP = 0.05;

export const design = find("#design");
const [picture, focus, paper] = ["picture", "focus", "paper"].map((name) => find(`[name=${name}]`, design));
const choose = (source) => (find(`[name=source][value=${source}]`, design).checked = true);
const face = (file) => (file ? [element("img", { src: urlOf(file), alt: "" })] : []);

/** The seed and style of a chosen code or a recipe, and its preview if it has one. */
export let keptStyle = null;

export function keep(style) {
  keptStyle = style;
  find("#kept-look").hidden = !style;
  find("#kept-look .face").replaceChildren(...face(style?.preview));
  if (style) choose("kept");
}

/** All that decides the candidates. */
export function designValues() {
  const { source, ...values } = valuesOf(design);
  if (source === "kept") values.kept = keptStyle.kept;
  else if (source.startsWith("look:")) values.look = source.slice("look:".length);
  return values;
}

export const lacksStylePicture = () => valuesOf(design).source === "image" && !valuesOf(design).style_image;

for (const [look, file] of Object.entries(about.looks)) {
  const choice = element("input", { type: "radio", name: "source", value: `look:${look}` });
  const name = element("span", { className: "name" }, capitalised(look));
  find("#own-look").before(element("label", {}, choice, element("span", { className: "face" }, ...face(file)), name));
}

const mosaic = Object.values(about.looks).slice(0, 4).flatMap(face);
const unpaintedFace = element("img", { alt: "" });

const showBox = boxing(design, find("#poster"), find("[name=into]", design), true);

export function showDesign() {
  showBox();
  const shown = picture.value?.preview;
  find("#any-look .face").replaceChildren(...(shown ? [unpaintedFace] : mosaic));
  find("#any-look .name").textContent = shown ? "As it is" : "All looks";
  const unpainted = Boolean(shown) && !about.shows_pictures;
  find("#no-guide").hidden = !unpainted;
  for (const choice of findAll("[name=source]", design)) {
    choice.disabled = unpainted && choice.value !== "any" && !(choice.value === "kept" && !keptStyle?.kept.style);
    if (choice.disabled && choice.checked) choose("any");
  }
  if (shown) for (const copy of [unpaintedFace, find("#subject img")]) showFile(copy, shown);
  const [left, top] = focus.value.split(" ").map((share) => `${Math.round(100 * share)}%`);
  Object.assign(find("#subject .spot").style, { left, top });
  find("#subject .spot").hidden = find("#find-subject").hidden = !focus.value;
  find("#subject-place").textContent = focus.value
    ? `Subject: ${left} across, ${top} down.`
    : "The subject is found for you. Click to choose another.";
  find("#transparent").checked = paper.value.toLowerCase() === "transparent";
}

function setFocus(shares) {
  focus.value = shares.map((share) => withinOne(share).toFixed(3)).join(" ");
  announceInput(focus);
}

picture.addEventListener("input", () => (focus.value = ""));
find("#subject").onclick = (event) => setFocus(sharesOf(event, find("#subject img")));
find("#subject").onkeydown = (event) => {
  if (!ARROWS[event.key]) return;
  event.preventDefault();
  const shares = (focus.value || "0.5 0.5").split(" ");
  setFocus(shares.map((share, axis) => Number(share) + ARROW_STEP * ARROWS[event.key][axis]));
};
find("#find-subject").onclick = () => {
  setFocus([]);
  find("#subject").focus();
};
find("#transparent").oninput = ({ target }) => (paper.value = target.checked ? "transparent" : "");
