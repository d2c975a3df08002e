// Every row of a table in the chosen design, as a ZIP or a print sheet.

import { find } from "./dom.js";
import { offer, readableBytes, withdraw } from "./downloads.js";
import { enlarging } from "./enlarging.js";
import { save } from "./memory.js";
import { Messages } from "./messages.js";
import { Task, blobOf } from "./server.js";

const link = find("#download-batch");
const messages = new Messages(find("#batch-messages"));
const task = new Task();

/** The finished batch that is on offer. */
export let batch = null;

export function withdrawBatch() {
  task.stop();
  messages.clear();
  withdraw(link);
  batch = null;
  link.hidden = find("#batch-running").hidden = true;
  find("#batch-preview").replaceChildren();
  save();
}

export async function offerBatch(made) {
  batch = made;
  const blob = await blobOf(made.file).catch((error) => messages.error(error.message));
  if (!blob || batch !== made) return;
  offer(link, made.file.name, blob);
  const count = made.count < made.rows ? `${made.count} of ${made.rows} codes` : `${made.count} code${made.count > 1 ? "s" : ""}`;
  link.textContent = `Download ${made.file.name.endsWith(".zip") ? "ZIP" : "print sheet"}: ${count}, ${readableBytes(blob.size)}`;
  link.hidden = false;
  find("#batch-preview").replaceChildren(enlarging(made.preview, "The batch’s first codes", "The first codes"));
  save();
}

export function makeBatch(values) {
  withdrawBatch();
  const progress = ([value, max]) => {
    Object.assign(find("#batch-progress"), { value, max });
    find("#batch-count").textContent = `${value} of ${max}`;
  };
  find("#batch-progress").removeAttribute("value");
  find("#batch-count").textContent = "";
  find("#batch-running").hidden = false;
  const end = () => (find("#batch-running").hidden = true);
  task.run("batch", values, { progress, batch: offerBatch, error: messages.error, end });
}

find("#stop-batch").onclick = withdrawBatch;
find("#sheet").oninput = (event) => {
  event.stopPropagation();
  withdrawBatch();
};
