// Notices and errors, in the page's own words.

import { capitalised, element, findAll } from "./dom.js";

const QUOTED_OR_FLAG = /(?<!\w)'[^']*'|"[^"]*"|(?<![\w/-])--([a-z_]+(?:\.[a-z]+)?)/g;

function fieldFor(flag, desk) {
  return findAll("[name], [data-flags]", desk).find(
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

  /** The library names flags. Each becomes the label of the field that stands for it. */
  #show(text, kind) {
    const worded = text.replace(QUOTED_OR_FLAG, (whole, flag) => {
      if (!flag) return whole;
      const field = fieldFor(flag, this.box.closest(".desk"));
      if (kind === "error") field?.closest("details")?.setAttribute("open", "");
      return `“${labelOf(field) ?? flag.replaceAll("_", " ")}”`;
    });
    const sentence = /^[a-z]+[ ,]/.test(worded) ? capitalised(worded) : worded; // not a file's name
    if ([...this.box.children].some((shown) => shown.textContent === sentence)) return;
    const line = element("p", { className: kind, role: kind === "error" ? "alert" : null }, sentence);
    this.box.append(line);
  }
}
