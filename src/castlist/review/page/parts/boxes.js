// Boxes that follow the faces in a video. Their paths are fetched a minute at a time.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { labelled } from "../words.js";
import { boxLabel, place } from "./stage.js";

const WINDOW = 60;

export function boxAt(moments, time) {
  const after = moments.findIndex(([when]) => when >= time);
  if (after <= 0) return moments.at(after).slice(1);
  const [[from, ...one], [to, ...two]] = [moments[after - 1], moments[after]];
  return one.map((value, index) => value + ((two[index] - value) * (time - from)) / (to - from));
}

export function movingBoxes(file, onpick, onloaded) {
  const element = h(".boxes");
  const windows = new Map();
  const boxes = new Map();

  function pathsAt(time) {
    const start = Math.floor(time / WINDOW) * WINDOW;
    if (!windows.has(start)) {
      windows.set(start, {});
      get(`files/${file.id}/tracks`, { start, end: start + WINDOW }).then((paths) => {
        windows.set(start, paths);
        onloaded();
      });
    }
    return windows.get(start);
  }

  function boxOf(row) {
    const properties = { "aria-label": labelled(row), onclick: () => onpick(row) };
    if (!boxes.has(row)) boxes.set(row, h(`button.box.${row.status}`, properties, boxLabel(row)));
    return boxes.get(row);
  }

  function showTime(time, chosen) {
    const paths = pathsAt(time);
    const shown = file.rows
      .filter((row) => row.start <= time + 0.001 && time < row.end && paths[row.id])
      .map((row) => {
        const box = place(boxOf(row), boxAt(paths[row.id], time));
        box.classList.toggle(
          "speaks",
          row.speaks.some(([start, end]) => start <= time && time < end),
        );
        box.ariaPressed = row === chosen;
        return box;
      });
    if (shown.length !== element.children.length || shown.some((box) => !box.isConnected))
      fill(element, shown);
  }

  return { element, showTime };
}
