// The Words tab: drawing words, and replacing one in a photograph.

import { openPanel } from "./panel.js";
import { boxing } from "./boxing.js";
import { bringIntoView, find, findAll } from "./dom.js";
import { enlarging } from "./enlarging.js";
import { fill } from "./fields.js";
import { recalled, remember, save } from "./memory.js";

openPanel(find("#draw-panel"), "words", {
  invitation: "Type a few words and draw them.",
  show(result) {
    const tiles = (result?.pictures ?? []).map(({ file, text }) => enlarging(file, `A picture of “${text}”`, text));
    find("#draw-panel .wall").replaceChildren(...tiles);
  },
});

const editor = find("#edit-panel");
const showBox = boxing(find("form", editor), find("#photograph"), find("[name=picture]", editor));

openPanel(editor, "edit", {
  invitation: "Add a photograph, mark a word, and say what takes its place.",
  show(result) {
    const alt = `The photograph, with “${result?.text}” in it`;
    find(".whole", editor).replaceChildren(...(result ? [enlarging(result.file, alt, result.text)] : []));
    if (result) bringIntoView(find(".outcome", editor));
  },
  onInput: showBox,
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
