// The Codes tab. Candidates carry the values that made them, and show only while the fields still agree.

import "./file-drop.js";
import "./colour-list.js";
import { batch, makeBatch, offerBatch, withdrawBatch } from "./code-batch.js";
import { design, designValues, keep, keptStyle, lacksStylePicture, showDesign } from "./code-design.js";
import { isChecking, makeFile, shown, withdrawFile } from "./code-file.js";
import { bringIntoView, button, capitalised, element, find } from "./dom.js";
import { Favourites } from "./favourites.js";
import { areSame, fill, onSubmit, showWhatApplies, stateOf, valuesOf } from "./fields.js";
import { recalled, remember, save } from "./memory.js";
import { Messages, option } from "./messages.js";
import { Task, showFile } from "./server.js";

const TYPING_MS = 300;
const SLOTS = 8;

const panel = find("#code-panel");
const print = find("#print");
const strip = find("#candidates");
const messages = new Messages(find("#code-messages"));
const task = new Task();
const loading = new Task(); // of a recipe, which typing must not stop
const favourites = new Favourites(openFavourite);

let run = null; // the values, the candidates that they gave, and the place of the chosen one
let fileAsked = null; // the values of the file that is shown or on its way

const isCurrent = () => run !== null && areSame(run.values, designValues());
const chosen = () => run?.candidates[run.chosen];
const fileValues = () => ({ ...run.values, ...valuesOf(print), kept: chosen().kept });

function update(delay = 0) {
  showDesign();
  showWhatApplies(panel);
  const current = isCurrent();
  const wanted = current && chosen() ? fileValues() : null;
  if (!areSame(wanted, fileAsked)) {
    fileAsked = wanted;
    withdrawBatch();
    find("#favourite").textContent = "Add to favourites";
    if (wanted) makeFile(wanted, chosen(), delay, update);
    else withdrawFile();
  }
  showCandidates(current ? run.candidates : []);
  find("#code-empty").hidden = Boolean(shown);
  find("#code-state").textContent = describe(current);
  find("#apply").hidden = current || !chosen();
  find("#more").disabled = !wanted;
  for (const id of ["#favourite", "#make-zip", "#make-sheet"]) find(id).disabled = !shown;
  save();
}

function describe(current) {
  if (isChecking()) return "Checking it at this size…";
  if (task.running || loading.running) return "Painting…";
  if (!chosen()) return "Choose a message and a look, then make codes. Each is read back by real decoders before you see it.";
  return current ? "It cannot be made with these download settings." : "The settings have changed, so the codes are withdrawn.";
}

/** Tiles that stay are not made again, so that they keep the keyboard's focus while others arrive. */
function showCandidates(candidates) {
  const slots = (task.running ? run?.expected : candidates.length) || SLOTS;
  while (strip.children.length > slots) strip.lastChild.remove();
  for (let place = 0; place < slots; place++) {
    const [old, candidate] = [strip.children[place], candidates[place]];
    if (!old) strip.append(tile(candidate, place));
    else if (old.candidate !== candidate) old.replaceWith(tile(candidate, place));
    if (!candidate) continue;
    strip.children[place].ariaPressed = String(place === run.chosen);
    showFile(find("img", strip.children[place]), candidate.preview);
  }
  strip.ariaBusy = String(task.running);
}

function tile(candidate, place) {
  if (!candidate) return element("div", { className: "slot" });
  const name = candidate.look ? capitalised(candidate.look) : `Variant ${place + 1}`;
  const picture = element("img", { alt: `Candidate ${place + 1}: ${name}` });
  const choose = () => {
    run.chosen = place;
    update();
  };
  const made = button(picture, choose, { className: "tile", candidate });
  made.append(element("span", { ariaHidden: "true" }, name));
  return made;
}

function make() {
  messages.clear();
  bringIntoView(find("#code-results"));
  if (lacksStylePicture()) return messages.error(`add a ${option("style_image")}, or choose another look`);
  const own = (run = { values: designValues(), candidates: [], chosen: 0 });
  const expected = (count) => {
    own.expected = count;
    update();
  };
  const candidate = (made) => {
    own.candidates.push(made);
    update();
  };
  const handlers = { expected, candidate, notice: messages.notice, error: messages.error, end: update };
  task.run("candidates", { ...own.values, ...valuesOf(print) }, handlers);
  update();
}

function makeWith(style) {
  keep(style);
  showDesign();
  showWhatApplies(panel);
  make();
}

/** A favourite keeps no password, so it may have to wait for one. */
function applyStyle(style) {
  const { kind, messages: text, wifi_password, wifi_security } = valuesOf(design);
  const lacking = kind === "wifi" ? !wifi_password && wifi_security !== "nopass" && "wifi_password" : kind === "text" && !text && "messages";
  if (!lacking) return makeWith(style);
  keep(style);
  update();
  messages.notice(`the design is loaded, but no password is ever kept: fill in ${option(lacking)}, and make codes`);
  find(`[name=${lacking}]`, design).focus();
}

function openRecipe(upload) {
  messages.clear();
  let opened = null;
  loading.run("recipe", { recipe: upload.id }, {
    fields: (fields) => fill(panel, fields),
    kept: (kept) => (opened = { kept }),
    error: messages.error,
    end: () => (opened ? applyStyle(opened) : update()),
  });
}

function openFavourite({ fields, recipe }) {
  // The password that is there may be another network's, even of the same name.
  fill(design, { ...fields, ...(fields.kind === "wifi" && { wifi_password: "" }) });
  showWhatApplies(panel);
  run = null;
  let arrived = null;
  task.stop();
  loading.upload("recipe", [["favourite.json", recipe]], {
    upload: (upload) => (arrived = upload),
    error: messages.error,
    end: () => (arrived ? openRecipe(arrived) : update()),
  });
  update();
}

find("#recipe-drop").addEventListener("input", (event) => {
  event.stopPropagation();
  const upload = event.target.value;
  event.target.value = null;
  openRecipe(upload);
});
design.addEventListener("input", () => {
  showDesign();
  showWhatApplies(panel);
  if (!isCurrent()) {
    task.stop();
    messages.clear();
  }
  update();
});
print.addEventListener("input", () => update(TYPING_MS));
print.onsubmit = (event) => event.preventDefault();
onSubmit(design, make);
find("#more").onclick = find("#apply").onclick = () => {
  find("#stage").focus({ preventScroll: true }); // the button is about to be disabled
  makeWith(chosen());
};
find("#make-zip").onclick = () => makeBatch(fileAsked);
find("#make-sheet").onclick = () => {
  const [{ value, text }] = find("#sheet").selectedOptions;
  const fitted = text.startsWith("Labels") && { size_mm: undefined, size_px: undefined };
  makeBatch({ ...fileAsked, ...fitted, sheet: value });
};
find("#favourite").onclick = async ({ target }) => {
  const code = shown;
  target.textContent = "Adding…";
  try {
    await favourites.add(code, stateOf(design));
    if (code === shown) target.textContent = "★ In favourites";
  } catch (error) {
    target.textContent = "Add to favourites";
    messages.error(error.message);
  }
};

const before = recalled.codes ?? {};
keep(before.keptStyle ?? null);
fill(panel, before.fields);
find("#sheet").value = before.sheet ?? "a4";
run = before.run ?? null;
remember("codes", () => ({ fields: stateOf(panel), sheet: find("#sheet").value, keptStyle, run, batch }));
withdrawFile();
update();
if (before.batch) offerBatch(before.batch);
