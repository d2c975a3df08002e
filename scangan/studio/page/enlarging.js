// Pictures that open over the page, so that they are on the screen wherever their tile is.

import { button, element, find } from "./dom.js";
import { urlOf } from "./server.js";

const dialog = find("#enlarged");

export function enlarging(file, alt, caption) {
  const enlarge = () => {
    Object.assign(find("img", dialog), { src: urlOf(file), alt });
    Object.assign(find("a", dialog), { href: urlOf(file), download: file.name });
    find("figcaption", dialog).textContent = caption;
    dialog.showModal();
  };
  return button(element("img", { src: urlOf(file), alt }), enlarge, { className: "picture" });
}

find("button", dialog).onclick = () => dialog.close();
dialog.onclick = ({ target }) => target === dialog && dialog.close();

// At a row's height, a vertical word would be a sliver.
document.addEventListener("load", ({ target }) => target.classList.toggle("tall", target.naturalHeight > 1.5 * target.naturalWidth), true);
