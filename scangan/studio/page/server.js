// Talking to the studio's server.

const STOPPED = "the studio does not answer: start it again in its terminal";

export const urlOf = (file) => `/files/${file.id}`;

/** Setting the same address again would fetch it again. */
export function showFile(picture, file) {
  if (picture.getAttribute("src") !== urlOf(file)) picture.src = urlOf(file);
}

async function reach(address, options) {
  const response = await fetch(address, options).catch(() => Promise.reject(new Error(STOPPED)));
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export const about = await (await reach("/about")).json();

export const blobOf = async (file, signal) => (await reach(urlOf(file), { signal })).blob();

async function* eventsOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const { value, done } = await reader.read().catch(() => ({ done: true }));
    if (done) throw new Error(STOPPED);
    const lines = (rest + value).split("\n");
    rest = lines.pop();
    for (const event of lines.map((line) => JSON.parse(line))) {
      if (event.error) throw new Error(event.error);
      if (event.done) return;
      yield event;
    }
  }
}

/** One request at a time. Nothing is heard from one that was stopped or replaced. */
export class Task {
  #controller = null;

  get running() {
    return this.#controller !== null;
  }

  stop() {
    this.#controller?.abort();
    this.#controller = null;
  }

  run(job, values, handlers, delay = 0) {
    return this.#send(`/jobs/${job}`, JSON.stringify(values), handlers, delay);
  }

  /** `files` are pairs of a name, which may have folders, and a Blob. */
  async upload(kind, files, handlers) {
    const listing = JSON.stringify(files.map(([name, file]) => [name, file.size]));
    const parcel = new Blob([listing, "\n", ...files.map(([, file]) => file)]);
    if (parcel.size <= about.most_bytes) return this.#send(`/uploads/${kind}`, parcel, handlers, 0);
    this.stop();
    handlers.error(`that is over the studio's limit of ${about.most_bytes / 2 ** 20} MB at once`);
    handlers.end?.();
  }

  /** Each key of an event goes to the handler of that name. `end` follows success and failure alike. */
  async #send(address, body, handlers, delay) {
    this.stop();
    const { signal } = (this.#controller = new AbortController());
    try {
      if (delay) await new Promise((resolve) => setTimeout(resolve, delay));
      for await (const event of eventsOf(await reach(address, { method: "POST", body, signal }))) {
        for (const [key, value] of Object.entries(event)) {
          signal.throwIfAborted();
          await handlers[key]?.(value, signal);
        }
      }
    } catch (error) {
      if (!signal.aborted) handlers.error?.(error.message);
    }
    if (signal.aborted) return;
    this.#controller = null;
    handlers.end?.();
  }
}
