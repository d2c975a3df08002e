// What survives a reload. The server holds it, so that no password or message reaches the browser's disk.

sessionStorage.page ??= crypto.randomUUID();
const parts = {};
let sending = false;
let unsent = false;

export const recalled = await fetch(`/states/${sessionStorage.page}`).then((response) => response.json());

/** Holds the name for as long as this page lives, unless another page does. */
const claim = (name) =>
  new Promise((answer) => navigator.locks.request(name, { ifAvailable: true }, (lock) => (answer(lock), lock && new Promise(() => {}))));

// A duplicated tab starts from the first one's work, and goes on under a name of its own.
while (!(await claim(sessionStorage.page))) sessionStorage.page = crypto.randomUUID();
const address = `/states/${sessionStorage.page}`;

/** `describe` gives a part of the state whenever that is saved. */
export function remember(name, describe) {
  parts[name] = describe;
}

const state = () => JSON.stringify(Object.fromEntries(Object.entries(parts).map(([name, of]) => [name, of()])));

export async function save() {
  unsent = true;
  if (sending) return;
  sending = true;
  await null; // several changes in one go are sent once
  while (unsent) {
    unsent = false;
    await fetch(address, { method: "PUT", body: state() }).catch(() => {});
  }
  sending = false;
}

addEventListener("pagehide", () => {
  if (sending) fetch(address, { method: "PUT", body: state(), keepalive: true }).catch(() => {});
});
