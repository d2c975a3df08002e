// The chosen code's file. Its picture, its facts and its downloads come from one answer, and go together.

import { capitalised, element, find } from "./dom.js";
import { offer, readableBytes, withdraw } from "./downloads.js";
import { Messages } from "./messages.js";
import { Task, blobOf } from "./server.js";

const FORMATS = { png: "PNG", pdf: "PDF", jpeg: "JPEG", webp: "WebP", tiff: "TIFF", svg: "SVG", gif: "GIF" };
const LINKS = { file: find("#download-code"), recipe: find("#download-recipe"), style: find("#download-style") };
const picture = find("#code-preview");
const messages = new Messages(find("#print-messages"));
const task = new Task();

/** The code on screen, with the `blobs` of its files. */
export let shown = null;

export function withdrawFile() {
  task.stop();
  messages.clear();
  shown = null;
  Object.values(LINKS).forEach(withdraw);
  LINKS.file.textContent = "Download";
  URL.revokeObjectURL(picture.src);
  picture.removeAttribute("src");
  picture.hidden = find("#facts").hidden = find("#scans").hidden = true;
  find("#says").textContent = "";
}

export function makeFile(values, candidate, delay, end) {
  withdrawFile();
  LINKS.file.textContent = "Download: checking…";
  const code = async (made, signal) => {
    const parts = ["preview", ...Object.keys(LINKS)].filter((part) => made[part]);
    const blobs = await Promise.all(parts.map(async (part) => [part, await blobOf(made[part], signal)]));
    signal.throwIfAborted();
    show({ ...made, blobs: Object.fromEntries(blobs) });
    if (!values.frames && made.painting !== candidate.painting) {
      Object.assign(candidate, { painting: made.painting, preview: made.preview });
      messages.notice("It had to be painted again to scan with these settings. The preview shows the new one.");
    }
  };
  const error = (text) => {
    LINKS.file.textContent = "Download";
    messages.error(text);
  };
  task.run("export", values, { code, error, end }, delay);
}

export const isChecking = () => task.running;

function show(code) {
  shown = code;
  const millimetres = Number(code.size_mm.toFixed(1));
  Object.assign(picture, {
    src: URL.createObjectURL(code.blobs.preview),
    alt: `The QR code, ${millimetres} mm wide, that says ${code.message.slice(0, 200)}`,
    hidden: false,
  });
  picture.style.setProperty("--millimetres", code.whole_mm);
  for (const [part, link] of Object.entries(LINKS)) if (code[part]) offer(link, code[part].name, code.blobs[part]);
  LINKS.file.textContent = `Download ${FORMATS[code.format]}${code.rows > 1 ? " of the first row" : ""}`;
  find("#says").textContent = code.message;
  find("#size").textContent = `${millimetres} mm, ${code.size_px} px, ${Math.round(code.dpi)} dpi, ${readableBytes(code.file.bytes)}`;
  find("#symbol").textContent = `Version ${code.version}, level ${code.level}, seed ${code.seed}`;
  showScans(code.scans);
  find("#facts").hidden = find("#scans").hidden = false;
}

function showScans(scans) {
  const results = Object.values(scans).flatMap(Object.values);
  const reads = results.filter((result) => result.startsWith("read")).length;
  find("#scans summary").textContent = `Passed the check: ${reads} of ${results.length} scans`;
  const rows = Object.entries(scans).reverse().flatMap(([view, byDecoder]) => {
    const groups = Object.entries(Object.groupBy(Object.keys(byDecoder), (decoder) => byDecoder[decoder]));
    const verdicts = groups.map(([result, decoders]) => `${decoders.join(", ")}: ${result}`);
    return [element("dt", {}, capitalised(view)), element("dd", {}, verdicts.join("; "))];
  });
  find("#scans dl").replaceChildren(...rows);
}

// A browser's millimetre is only a guess at the screen's, so the user can correct it.
const scale = find("#screen-scale");
const applyScale = () => find(".viewer").style.setProperty("--screen-scale", scale.value);
scale.value = localStorage.screenScale ?? 1;
applyScale();
scale.oninput = () => {
  localStorage.screenScale = scale.value;
  applyScale();
};
find("#true-size").oninput = ({ target }) => {
  find("#stage").classList.toggle("true-size", target.checked);
  find("#calibration").hidden = !target.checked;
};
