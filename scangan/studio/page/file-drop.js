// <file-drop>: a box for a file, or with `multiple` for a folder. Its value is what the server made of it.

import { announceInput, button, element } from "./dom.js";
import { Messages } from "./messages.js";
import { Task, urlOf } from "./server.js";

const isHidden = (name) => name.split("/").some((part) => part.startsWith("."));

async function filesUnder(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends))]];
  const reader = entry.createReader();
  const found = [];
  for (let some; (some = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
    found.push(...(await Promise.all(some.map(filesUnder))).flat());
  }
  return found;
}

const named = (files) => [...files].map((file) => [file.webkitRelativePath || file.name, file]);

async function droppedFiles(transfer) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!entries.some((entry) => entry.isDirectory)) return named(transfer.files);
  return (await Promise.all(entries.map(filesUnder))).flat();
}

class FileDrop extends HTMLElement {
  #value = null;
  #task = new Task();
  arrival = null;

  connectedCallback() {
    const { label } = this.dataset;
    const multiple = this.hasAttribute("multiple");
    const files = this.#chooser({ multiple });
    const folder = multiple && this.#chooser({ webkitdirectory: true });
    this.thumbnail = element("img", { alt: `Your ${label.toLowerCase()}` });
    this.heading = element("b");
    this.note = element("small");
    const choose = button("", () => files.click(), { className: "choose" });
    choose.append(this.thumbnail, element("span", {}, element("span", { className: "unseen" }, `${label}: `), this.heading, this.note));
    this.remover = button("×", () => this.#remove(choose), { className: "remove", ariaLabel: `Remove: ${label}` });
    const box = element("div", { className: "box" }, choose, files);
    if (folder) box.append(button("Folder", () => folder.click(), { className: "link", ariaLabel: `${label}: choose a folder` }), folder);
    box.append(this.remover);
    this.messages = new Messages(element("div", { className: "messages" }));
    this.append(element("span", { className: "label", ariaHidden: "true" }, label), box, this.messages.box);
    // The advice is to fill in one of these.
    this.closest("form").addEventListener("input", ({ target }) => {
      if (!this.#value?.advice || !["column", "encoding"].includes(target.name)) return;
      this.messages.clear();
      if (!target.form.column.value && !target.form.encoding.value) this.messages.notice(this.#value.advice);
    });
    this.ondragover = () => box.classList.add("over");
    this.ondragleave = () => box.classList.remove("over");
    this.ondrop = (event) => {
      box.classList.remove("over");
      if (event.dataTransfer.files.length) this.arrival = droppedFiles(event.dataTransfer).then((all) => this.take(all));
    };
    this.#show();
  }

  #chooser(properties) {
    const input = element("input", { type: "file", hidden: true, ...properties });
    input.oninput = (event) => event.stopPropagation();
    input.onchange = () => {
      if (input.files.length) this.arrival = this.take(named(input.files));
      input.value = ""; // or choosing the same file again would do nothing
    };
    return input;
  }

  get value() {
    return this.#value;
  }

  set value(upload) {
    this.#task.stop();
    this.#value = upload || null;
    this.messages.clear();
    this.#show();
  }

  /** A refused file leaves the box as it was. */
  take(files) {
    this.messages.clear();
    this.heading.textContent = "Reading…";
    const wanted = files.length > 1 ? files.filter(([name]) => !isHidden(name)) : files;
    return this.#task.upload(this.getAttribute("kind"), wanted, {
      upload: (upload) => {
        this.#value = upload;
        if (upload.advice) this.messages.notice(upload.advice);
        announceInput(this);
      },
      error: this.messages.error,
      end: () => this.#show(),
    });
  }

  #remove(nextInFocus) {
    this.value = null;
    nextInFocus.focus();
    announceInput(this);
  }

  #show() {
    const upload = this.#value;
    this.classList.toggle("filled", Boolean(upload));
    this.heading.textContent = upload?.name ?? (this.hasAttribute("multiple") ? "Drop or choose files" : "Drop or choose a file");
    this.note.textContent = upload ? (upload.note ?? "Drop another to replace it") : this.getAttribute("hint");
    this.remover.hidden = !upload;
    this.thumbnail.hidden = !upload?.preview;
    if (upload?.preview) this.thumbnail.src = urlOf(upload.preview);
  }
}

customElements.define("file-drop", FileDrop);

// A file that misses its box would replace the page.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}
