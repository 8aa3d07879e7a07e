// Drawing a box around a missed face: by dragging, or with the arrows and Enter.

import { h } from "../dom.js";
import { place } from "./stage.js";

const STEP = 0.01;
const SMALLEST = 6;
const within = (value, low, high) => Math.min(Math.max(value, low), high);

/** Resolves to the box in fractions of the frame, or to null. */
export function drawBox(frame) {
  return new Promise((resolve) => {
    const shape = frame.clientWidth / frame.clientHeight;
    const side = 0.2 * Math.min(1, shape);
    let box = [0.5 - side / shape / 2, 0.5 - side / 2, side / shape, side];
    let corner = null;
    const drawn = place(h(".box.drawn"), box);
    const sheet = h(
      ".drawing",
      { tabindex: 0, role: "application", "aria-label": "Draw a box around the face" },
      drawn,
    );
    const finish = (result) => {
      sheet.onblur = null;
      sheet.remove();
      resolve(result);
    };
    const point = (event) => {
      const { left, top, width, height } = sheet.getBoundingClientRect();
      return [
        within((event.clientX - left) / width, 0, 1),
        within((event.clientY - top) / height, 0, 1),
      ];
    };
    sheet.onpointerdown = (event) => {
      sheet.setPointerCapture(event.pointerId);
      corner = point(event);
      sheet.onpointermove(event);
    };
    sheet.onpointermove = (event) => {
      if (!corner) return;
      const [x, y] = point(event);
      box = [
        Math.min(x, corner[0]),
        Math.min(y, corner[1]),
        Math.abs(x - corner[0]),
        Math.abs(y - corner[1]),
      ];
      place(drawn, box);
    };
    sheet.onpointerup = () => {
      corner = null;
      if (Math.min(drawn.offsetWidth, drawn.offsetHeight) > SMALLEST) finish(box);
    };
    sheet.onkeydown = (event) => {
      if (event.key === "Tab") return;
      event.preventDefault();
      if (event.key === "Enter" || event.key === "Escape")
        return finish(event.key === "Enter" ? box : null);
      const moves = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [1, -1], ArrowDown: [1, 1] };
      if (!moves[event.key]) return;
      const [axis, sign] = moves[event.key];
      const [changed, other] = event.shiftKey ? [axis + 2, axis] : [axis, axis + 2];
      box[changed] = within(box[changed] + sign * STEP, event.shiftKey ? STEP : 0, 1 - box[other]);
      place(drawn, box);
    };
    sheet.onblur = () => finish(null);
    frame.append(sheet);
    sheet.focus();
  });
}
