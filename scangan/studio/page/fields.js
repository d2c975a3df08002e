// A panel's fields, as values to send and as a state to restore. They are named as the flags are.

import { findAll } from "./dom.js";

const controlsOf = (root) => findAll("[name]", root);
const isChoice = (control) => control.type === "radio";
const isInUse = (control) => !control.closest("[data-when][hidden]");

function valueOf(control) {
  if (control.validity?.badInput) return "not a number"; // it would otherwise pass for empty
  return control.type === "checkbox" ? control.checked : control.value;
}

function entriesOf(controls) {
  return controls
    .filter((control) => !isChoice(control) || control.checked)
    .map((control) => [control.getAttribute("name"), valueOf(control)]);
}

export const stateOf = (root) => Object.fromEntries(entriesOf(controlsOf(root)));

export function fill(root, state = {}) {
  for (const control of controlsOf(root)) {
    const value = state[control.getAttribute("name")];
    if (value === undefined) continue;
    if (isChoice(control)) control.checked = control.value === value;
    else if (control.type === "checkbox") control.checked = Boolean(value);
    else control.value = value ?? "";
  }
}

/** Of the fields that are filled and apply. An upload is its id, and `a.b` is the key b of a. */
export function valuesOf(root) {
  const values = {};
  for (const [name, value] of entriesOf(controlsOf(root).filter(isInUse))) {
    if (!value) continue;
    const [outer, inner] = name.split(".");
    if (inner) (values[outer] ??= {})[inner] = value;
    else values[outer] = value.id ?? value;
  }
  return values;
}

export const areSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** `data-when` is `name`, or `name=a,b`, and either may follow a `!`. */
export function showWhatApplies(root) {
  for (const part of findAll("[data-when]", root)) {
    const [, not, name, wanted] = part.dataset.when.match(/^(!?)(\w+)(?:=(.*))?$/);
    const [[, value] = []] = entriesOf(findAll(`[name="${name}"]`, root).filter(isInUse));
    part.hidden = (wanted ? wanted.split(",").includes(value) : Boolean(value)) === Boolean(not);
  }
}

/** A click on the button waits for files that are still on their way. */
export function onSubmit(form, action) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    await Promise.all(findAll("file-drop", form).map((drop) => drop.arrival));
    action();
  });
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
}
