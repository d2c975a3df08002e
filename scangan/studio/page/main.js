import "./file-drop.js";
import "./colour-list.js";
import "./codes.js";
import "./words.js";
import "./recogniser.js";
import { wakeDatasets } from "./datasets.js";
import { find, findAll } from "./dom.js";
import { recalled, remember, save } from "./memory.js";

const STEPS = { ArrowLeft: -1, ArrowRight: 1 };
const tabs = findAll("[role=tab]");
let current;

function open(chosen) {
  current = chosen;
  for (const tab of tabs) {
    Object.assign(tab, { ariaSelected: String(tab === chosen), tabIndex: tab === chosen ? 0 : -1 });
    document.getElementById(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
  if (chosen.id === "datasets-tab") wakeDatasets();
  save();
}

for (const [place, tab] of tabs.entries()) {
  tab.onclick = () => open(tab);
  tab.onkeydown = ({ key }) => {
    if (!STEPS[key]) return;
    open(tabs.at((place + STEPS[key]) % tabs.length));
    current.focus();
  };
}

remember("tab", () => current.id);
open(tabs.find((tab) => tab.id === recalled.tab) ?? tabs[0]);
find("main").hidden = false;
