// The Recogniser tab. A guess becomes a label only when the user accepts it or types over it.

import "./file-drop.js";
import { bringIntoView, element, find, findAll } from "./dom.js";
import { offer } from "./downloads.js";
import { fill, onSubmit, stateOf, valuesOf } from "./fields.js";
import { recalled, remember, save } from "./memory.js";
import { Messages } from "./messages.js";
import { Task, blobOf, urlOf } from "./server.js";

const STEPS = { Enter: 1, ArrowDown: 1, ArrowUp: -1 };
const panel = find("#recogniser-panel");
const form = find("form", panel);
const running = find("#adapting");
const messages = new Messages(find(".results > .messages", panel));
const [reading, adapting] = [new Task(), new Task()];
let adapted = null;
let saving = Promise.resolve(); // labels are sent in order, and before anything that uses them

function showProgress([value, max, unit] = []) {
  running.hidden = !reading.running && !adapting.running;
  if (max) Object.assign(find("progress", running), { value, max });
  else find("progress", running).removeAttribute("value");
  find("span", running).textContent = max ? `${value} of ${max} ${unit}` : "Starting…";
}

const reporting = { progress: showProgress, notice: messages.notice, error: messages.error, end: showProgress };

function showCount() {
  const [all, labelled] = ["#readings input", "#readings .labelled"].map((selector) => findAll(selector).length);
  find("#label-count").textContent = all ? `${labelled} of ${all} labelled` : "";
  find("#save-labels").disabled = !labelled;
}

function row({ name, guess, confidence, label, key, picture }) {
  const input = element("input", { value: label || guess, ariaLabel: `Text of ${name}`, spellcheck: false, dir: "auto" });
  const state = element("small");
  const made = element("div", {}, element("img", { src: urlOf(picture), alt: name, loading: "lazy" }), input, state);
  const mark = (text) => {
    made.classList.toggle("labelled", Boolean(text));
    state.textContent = text ? "Labelled" : `A guess, ${Math.round(100 * confidence)}% sure`;
    showCount();
  };
  const keep = () => {
    const text = input.value;
    saving = saving.then(() => new Task().run("label", { key, text }, { label: mark, error: messages.error }));
  };
  input.oninput = keep;
  input.onfocus = () => input.select();
  input.onkeydown = (event) => {
    if (!STEPS[event.key] || event.isComposing) return;
    event.preventDefault();
    if (event.key === "Enter") keep();
    const inputs = findAll("#readings input");
    inputs[inputs.indexOf(input) + STEPS[event.key]]?.focus();
  };
  mark(label);
  return made;
}

function read() {
  reading.stop();
  messages.clear();
  find("#readings").replaceChildren();
  const readings = (rows) => {
    find("#readings").replaceChildren(...rows.map(row));
    showCount();
  };
  if (valuesOf(form).crops) reading.run("readings", valuesOf(form), { ...reporting, readings });
  showCount();
  showProgress();
}

async function showAdapted(result) {
  adapted = result;
  save();
  find("#adapted").hidden = !result;
  if (!result) return;
  const scores = result.before ? [`Before: ${result.before}`, `After:  ${result.after}`] : [];
  find("#adapted pre").textContent = [...scores, result.verdict].join("\n");
  find("#open-report").href = urlOf(result.report);
  const blob = await blobOf(result.reader).catch((error) => messages.error(error.message));
  if (blob) offer(find("#download-reader"), result.reader.name, blob);
}

onSubmit(form, async () => {
  await saving;
  messages.clear();
  adapting.run("adapt", valuesOf(form), { ...reporting, adapt: showAdapted });
  showProgress();
  bringIntoView(find(".results", panel));
});
find("button", running).onclick = () => {
  reading.stop();
  adapting.stop();
  showProgress();
};
find("#save-labels").onclick = async () => {
  await saving;
  const labels = (file) => element("a", { href: urlOf(file), download: file.name }).click();
  new Task().run("labels", valuesOf(form), { labels, error: messages.error });
};
for (const drop of findAll("file-drop", form)) drop.addEventListener("input", read);
form.addEventListener("input", save);
addEventListener("beforeunload", (event) => adapting.running && event.preventDefault());

fill(form, recalled.recogniser?.fields);
remember("recogniser", () => ({ fields: stateOf(form), adapted }));
showAdapted(recalled.recogniser?.adapted ?? null);
read();
