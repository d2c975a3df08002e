// What survives a reload. The server holds it, so that no password or message reaches the browser's disk.

sessionStorage.page ??= crypto.randomUUID();
const address = `/states/${sessionStorage.page}`;
const parts = {};
let sending = false;
let unsent = false;

export const recalled = await fetch(address).then((response) => response.json());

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
