// Dragging a box on a picture. The fields box.x, box.y, box.width and box.height hold it, in the file's pixels.

import { announceInput, find, sharesOf } from "./dom.js";
import { fill, stateOf } from "./fields.js";
import { showFile } from "./server.js";

const SIDES = ["x", "y", "width", "height"].map((side) => `box.${side}`);
const LEAST_DRAG_PX = 4;

/** Returns the function that shows the picture and its box as the fields have them. */
export function boxing(form, marked, drop, isSquare = false) {
  const setBox = (numbers) => fill(form, Object.fromEntries(SIDES.map((side, place) => [side, numbers[place] ?? ""])));

  function show() {
    if (!drop.value) return;
    const [state, { size, preview }, [picture, frame]] = [stateOf(form), drop.value, marked.children];
    showFile(picture, preview);
    marked.style.setProperty("--aspect", size[0] / size[1]);
    const [left, top, width, height] = SIDES.map((side, place) => `${(100 * state[side]) / size[place % 2]}%`);
    Object.assign(frame.style, { left, top, width, height });
    frame.hidden = SIDES.some((side) => state[side] === "");
  }

  drop.addEventListener("input", () => setBox([]));
  marked.onpointerdown = (down) => {
    const pixelOf = (event) => sharesOf(event, find("img", marked)).map((share, axis) => Math.round(share * drop.value.size[axis]));
    const start = pixelOf(down);
    let hasMoved = false;
    marked.setPointerCapture(down.pointerId);
    marked.onpointermove = (move) => {
      hasMoved ||= Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) >= LEAST_DRAG_PX;
      if (!hasMoved) return;
      const ways = pixelOf(move).map((end, axis) => end - start[axis]);
      const sides = ways.map((way) => (isSquare ? Math.min(...ways.map(Math.abs)) : Math.abs(way)));
      setBox([...start.map((edge, axis) => (ways[axis] < 0 ? edge - sides[axis] : edge)), ...sides]);
      show();
    };
    // Only now, since clearing a message would move the picture under the pointer.
    marked.onlostpointercapture = () => {
      marked.onpointermove = null;
      if (hasMoved) announceInput(form);
    };
  };
  return show;
}
