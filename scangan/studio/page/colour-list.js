// <colour-list>: colours in words, with a picker for each. The words are the value; the library reads them.

import { announceInput, button, element, findAll } from "./dom.js";
import { Task } from "./server.js";

const SUGGESTED = ["#0a3d62", "#f6d365", "#b33939", "#f7f1e3", "#218c74", "#d1ccc0"];
const TYPING_MS = 200;

class ColourList extends HTMLElement {
  #task = new Task();

  connectedCallback() {
    const { label } = this.dataset;
    this.single = this.hasAttribute("single");
    this.text = element("input", { placeholder: this.getAttribute("hint"), spellcheck: false });
    this.text.oninput = () => this.#read(TYPING_MS);
    this.swatches = element("div", { className: "swatches" });
    const adding = this.getAttribute("adding") ?? "Add a colour";
    const row = element("div", { className: "entry" }, element("label", {}, element("span", {}, label), this.text));
    row.append(this.single ? this.swatches : button("+", () => this.#add(), { ariaLabel: adding, title: adding }));
    this.append(row, ...(this.single ? [] : [this.swatches]));
    this.#show([]);
  }

  get value() {
    return this.text.value.trim();
  }

  set value(text) {
    this.text.value = text;
    this.#read(0);
  }

  #read(delay) {
    this.#task.stop();
    if (!this.value) return this.#show([]);
    const handlers = { colours: (colours) => this.#show(colours), error: () => this.#show([]) };
    this.reading = this.#task.run("colours", { colors: this.value }, handlers, delay);
  }

  get #picked() {
    return findAll("input", this.swatches).map((picker) => picker.value);
  }

  #write(colours) {
    this.#task.stop();
    this.text.value = colours.join(" ");
    announceInput(this);
  }

  async #add() {
    await this.reading;
    const colours = this.#picked;
    if (this.value && !colours.length) return this.text.focus(); // words that are no colours are not lost
    colours.push(SUGGESTED[colours.length % SUGGESTED.length]);
    this.#show(colours);
    this.#write(colours);
    findAll("input", this.swatches).at(-1).focus();
  }

  #show(colours) {
    const shown = this.single ? [colours[0] ?? "#ffffff"] : colours;
    this.swatches.replaceChildren(...shown.map((colour, place) => this.#swatch(colour, place + 1)));
  }

  #swatch(value, number) {
    const ariaLabel = this.single ? `Pick the ${this.dataset.label.toLowerCase()} colour` : `Colour ${number}`;
    const picker = element("input", { type: "color", value, ariaLabel });
    picker.oninput = (event) => {
      event.stopPropagation();
      this.#write(this.#picked);
    };
    const remove = () => {
      const others = this.#picked.toSpliced(number - 1, 1);
      this.#show(others);
      this.#write(others);
      this.text.focus();
    };
    const remover = button("×", remove, { className: "remove", ariaLabel: `Remove colour ${number}` });
    return element("span", { className: "swatch" }, picker, ...(this.single ? [] : [remover]));
  }
}

customElements.define("colour-list", ColourList);
