// Elements. Text always goes in as text, never as markup.

export const find = (selector, root = document) => root.querySelector(selector);
export const findAll = (selector, root = document) => [...root.querySelectorAll(selector)];

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const button = (text, onclick, properties = {}) =>
  element("button", { type: "button", onclick, ...properties }, text);

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const announceInput = (control) => control.dispatchEvent(new Event("input", { bubbles: true }));

/** Where a pointer is on a picture, in shares of its width and height. */
export function sharesOf(event, picture) {
  const { left, top, width, height } = picture.getBoundingClientRect();
  return [(event.clientX - left) / width, (event.clientY - top) / height].map(withinOne);
}

export const withinOne = (share) => Math.min(Math.max(share, 0), 1);

/** Scrolls only if the top of `part` is off the screen, as results are on a phone. */
export function bringIntoView(part) {
  const { top } = part.getBoundingClientRect();
  if (top < 0 || top > innerHeight - 120) part.scrollIntoView({ block: "start" });
}
