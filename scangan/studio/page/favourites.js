// Favourite codes. The browser keeps them, so they outlast the studio, and so they hold no Wi-Fi password.

import { button, element, find } from "./dom.js";

const STORE = "favourites";
const LOGIN = /^\s*wifi:[a-z]+:|wifi:(.*;)?P:/is;
const THUMBNAIL_PX = 240;
const BLURRED_PX = 6; // far fewer than a code has modules

const settled = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = () => resolve(request.result);
    request.onerror = request.onabort = () => reject(new Error("this browser will not keep favourites: save the recipe"));
  });

async function inStore(mode, action) {
  const opening = indexedDB.open("scangan-studio");
  opening.onupgradeneeded = () => opening.result.createObjectStore(STORE, { keyPath: "id" });
  const database = await settled(opening);
  const transaction = database.transaction(STORE, mode);
  const request = action(transaction.objectStore(STORE));
  await settled(transaction).finally(() => database.close());
  return request.result;
}

async function thumbnail(blob, resizeWidth) {
  const bitmap = await createImageBitmap(blob, { resizeWidth, resizeQuality: "high" });
  const canvas = new OffscreenCanvas(bitmap.width, bitmap.height);
  canvas.getContext("2d").drawImage(bitmap, 0, 0);
  return canvas.convertToBlob();
}

/** The fields that give the code's message again. A table's are left out: its design suits any table. */
function messageFields(state, message) {
  if (state.kind === "table") return {};
  if (state.kind === "text") return { kind: "text", messages: LOGIN.test(message) ? "" : state.messages };
  const own = Object.entries(state).filter(([name]) => name.startsWith(state.kind) && name !== "wifi_password");
  return { kind: state.kind, ...Object.fromEntries(own) };
}

export class Favourites {
  constructor(open) {
    this.open = open;
    this.#show().catch(() => {});
  }

  async add(code, state) {
    const isSecret = LOGIN.test(code.message);
    const fields = messageFields(state, code.message);
    const title = fields.messages?.trim() || fields.wifi_ssid || fields["vcard.name"] || (isSecret ? "Wi-Fi" : "Table design");
    const digest = await crypto.subtle.digest("SHA-256", await new Blob([JSON.stringify(fields), code.blobs.recipe]).arrayBuffer());
    const favourite = {
      id: new Uint32Array(digest).join("-"),
      added: Date.now(),
      title,
      fields,
      recipe: code.blobs.recipe,
      thumbnail: await thumbnail(code.blobs.preview, isSecret ? BLURRED_PX : THUMBNAIL_PX),
    };
    await inStore("readwrite", (store) => store.put(favourite));
    await this.#show();
  }

  async #remove(favourite) {
    await inStore("readwrite", (store) => store.delete(favourite.id));
    await this.#show();
  }

  async #show() {
    const all = await inStore("readonly", (store) => store.getAll());
    all.sort((one, other) => other.added - one.added);
    find("#favourites .favourites").replaceChildren(...all.map((favourite) => this.#tile(favourite)));
    find("#favourites").hidden = !all.length;
  }

  #tile(favourite) {
    const { title } = favourite;
    const picture = element("img", { src: URL.createObjectURL(favourite.thumbnail), alt: `Favourite: ${title}` });
    picture.onload = () => URL.revokeObjectURL(picture.src);
    const open = button(picture, () => this.open(favourite), { className: "tile", title });
    open.append(element("span", { ariaHidden: "true" }, title.replace(/^https?:\/\//, "")));
    const remove = button("Remove", () => this.#remove(favourite), { className: "link", ariaLabel: `Remove favourite: ${title}` });
    return element("div", {}, open, remove);
  }
}
