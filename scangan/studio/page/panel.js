// A panel with one job. Its result carries the values that made it, and shows only while the fields agree.

import "./file-drop.js";
import "./colour-list.js";
import { bringIntoView, find } from "./dom.js";
import { offer, withdraw } from "./downloads.js";
import { areSame, fill, onSubmit, showWhatApplies, stateOf, valuesOf } from "./fields.js";
import { recalled, remember, save } from "./memory.js";
import { Messages } from "./messages.js";
import { Task, blobOf } from "./server.js";

/** `show` gets the result, or null. The job's event has the job's name. */
export function openPanel(root, job, { invitation, show, onInput }) {
  const messages = new Messages(find(".results > .messages", root));
  const link = find(".download", root);
  const task = new Task();
  let result = recalled[job]?.result ?? null;
  let shown = null;

  async function update() {
    showWhatApplies(root);
    onInput?.(stateOf(root));
    const current = result && areSame(result.values, valuesOf(root)) ? result : null;
    const waiting = result ? "The settings have changed, so the result is withdrawn." : invitation;
    find(".empty p", root).textContent = task.running ? "Drawing…" : waiting;
    find(".empty", root).hidden = Boolean(current);
    save();
    if (current === shown) return;
    shown = current;
    withdraw(link);
    show(current);
    find(".summary", root).textContent = current ? `Seed ${current.seed}` : "";
    const blob = current && (await blobOf(current.file).catch((error) => messages.error(error.message)));
    if (blob && shown === current) offer(link, current.file.name, blob);
  }

  onSubmit(find("form", root), () => {
    const values = valuesOf(root);
    result = null;
    messages.clear();
    const handlers = { notice: messages.notice, error: messages.error, end: update };
    task.run(job, values, { ...handlers, [job]: (made) => (result = { ...made, values }) });
    update();
    bringIntoView(find(".results", root));
  });
  root.addEventListener("input", () => {
    task.stop();
    messages.clear();
    update();
  });
  fill(root, recalled[job]?.fields);
  remember(job, () => ({ fields: stateOf(root), result }));
  withdraw(link);
  update();
}
