// Notices and errors, in the page's own words.

import { capitalised, element, findAll } from "./dom.js";

// The server marks each option that a message speaks of with these two characters.
const OPTION = /\ufdd0([\w.]+)\ufdd1/g;
export const option = (name) => `\ufdd0${name}\ufdd1`;

function fieldFor(flag, panel) {
  return findAll("[name], [data-flags]", panel).find(
    (one) => one.getAttribute("name") === flag || one.dataset.flags?.split(" ").includes(flag),
  );
}

const labelOf = (field) => field?.dataset.label ?? field?.closest("label")?.querySelector("span")?.textContent;

export class Messages {
  constructor(box) {
    this.box = box;
    box.ariaLive = "polite";
  }

  clear() {
    this.box.replaceChildren();
  }

  notice = (text) => this.#show(text, "notice");
  error = (text) => this.#show(text, "error");

  /** Each option becomes the label of the field that stands for it. */
  #show(text, kind) {
    const worded = text.replace(OPTION, (_, flag) => {
      const field = fieldFor(flag, this.box.closest(".panel"));
      if (kind === "error") field?.closest("details")?.setAttribute("open", "");
      return `“${labelOf(field) ?? flag.replaceAll("_", " ")}”`;
    });
    const sentence = /^[a-z]+[ ,]/.test(worded) ? capitalised(worded) : worded; // not a file's name
    if ([...this.box.children].some((shown) => shown.textContent === sentence)) return;
    const line = element("p", { className: kind, role: kind === "error" ? "alert" : null }, sentence);
    this.box.append(line);
    // After the caller has laid out what the error changes.
    if (kind === "error") requestAnimationFrame(() => line.scrollIntoView({ block: "nearest" }));
  }
}
