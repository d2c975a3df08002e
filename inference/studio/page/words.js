// The Words tab: drawing words, and replacing one in a photograph.

import { openDesk } from "./desk.js";
import { announceInput, find, findAll, sharesOf } from "./dom.js";
import { enlarging } from "./enlarging.js";
import { fill } from "./fields.js";
import { recalled, remember, save } from "./memory.js";
import { showFile } from "./server.js";

const SIDES = ["x", "y", "width", "height"].map((side) => `box.${side}`);
const LEAST_DRAG_PX = 4;

openDesk(find("#draw-desk"), "words", {
  invitation: "Type a few words and draw them.",
  show(result) {
    const tiles = (result?.pictures ?? []).map(({ file, text }) => enlarging(file, `A picture of “${text}”`, text));
    find("#draw-desk .wall").replaceChildren(...tiles);
  },
});

const editor = find("#edit-desk");
const photograph = find("#photograph");
const drop = find("[name=picture]", editor);
const setBox = (numbers) => fill(editor, Object.fromEntries(SIDES.map((side, place) => [side, numbers[place] ?? ""])));

drop.addEventListener("input", () => setBox([]));
photograph.onpointerdown = (down) => {
  const pixelOf = (event) =>
    sharesOf(event, find("img", photograph)).map((share, axis) => Math.round(share * drop.value.size[axis]));
  const start = pixelOf(down);
  photograph.setPointerCapture(down.pointerId);
  photograph.onpointermove = (move) => {
    if (Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) < LEAST_DRAG_PX) return;
    const end = pixelOf(move);
    setBox([Math.min, (one, other) => Math.abs(one - other)].flatMap((of) => [of(start[0], end[0]), of(start[1], end[1])]));
    announceInput(editor);
  };
};
photograph.onlostpointercapture = () => (photograph.onpointermove = null);

openDesk(editor, "edit", {
  invitation: "Add a photograph, mark a word, and say what takes its place.",
  show(result) {
    const alt = `The photograph, with “${result?.text}” in it`;
    find(".whole", editor).replaceChildren(...(result ? [enlarging(result.file, alt, result.text)] : []));
  },
  onInput(state) {
    if (!state.picture) return;
    const [picture, frame] = photograph.children;
    showFile(picture, state.picture.preview);
    const [left, top, width, height] = SIDES.map((side, place) => `${(100 * state[side]) / state.picture.size[place % 2]}%`);
    Object.assign(frame.style, { left, top, width, height });
    frame.hidden = SIDES.some((side) => state[side] === "");
  },
});

const jobs = findAll("[name=words-job]");
const showJob = () => jobs.forEach((job) => (document.getElementById(job.value).hidden = !job.checked));
fill(find(".modes"), { "words-job": recalled.wordsJob });
remember("wordsJob", () => jobs.find((job) => job.checked).value);
find(".modes").oninput = () => {
  showJob();
  save();
};
showJob();
