// A grid of faces and turns to choose among.

import { h, icon } from "../dom.js";
import { where } from "../words.js";
import { portrait } from "./cards.js";
import { listenTo, playButton } from "./voice.js";

/** What the reviewer has crossed out stays so wherever the same question is shown again. */
const crossedOut = new Set();
const question = (row) => `${row.id} ${row.person} ${row.name}`;

/**
 * `under(row)` is a tile's text. With `chosen`, all begin chosen, and a click crosses one out.
 * `onchange` hears of each click, and `onlook(row)` of each tile that is pointed at or focused.
 */
export function tileGrid(rows, { under, chosen = false, onchange, onlook }) {
  const element = h(chosen ? "ul.grid.tiles.opting-out" : "ul.grid.tiles");
  const toggles = new Map();
  let last = null;

  function set(row, pressed) {
    toggles.get(row).ariaPressed = pressed;
    if (chosen) crossedOut[pressed ? "delete" : "add"](question(row));
  }

  function tile(row) {
    const toggle = h(
      "button.pick",
      {
        "aria-pressed": chosen && !crossedOut.has(question(row)),
        "aria-label": `The ${row.kind} in ${where(row)}`,
      },
      portrait(row),
      h("span.mark.on", null, icon("tick")),
      chosen && h("span.mark.off", null, icon("cross")),
    );
    toggle.onclick = (event) => {
      const all = shown();
      const ends = [event.shiftKey && all.includes(last) ? last : row, row];
      const [from, to] = ends.map((each) => all.indexOf(each)).sort((a, b) => a - b);
      const now = toggle.ariaPressed !== "true";
      for (const each of all.slice(from, to + 1)) set(each, now);
      last = row;
      onchange?.();
    };
    toggles.set(row, toggle);
    const play = row.kind === "voice" && playButton(row.id, `Play the turn in ${where(row)}`);
    const item = h("li.tile", { onpointermove: () => onlook?.(row) }, toggle, play, under(row));
    const attend = () => {
      onlook?.(row);
      if (play) listenTo(play);
    };
    for (const type of ["focusin", "click"]) item.addEventListener(type, attend);
    return item;
  }

  const shown = () => [...toggles.keys()].filter((row) => !toggles.get(row).parentElement.hidden);
  const those = (pressed) => shown().filter((row) => toggles.get(row).ariaPressed === pressed);
  const add = (more) => more.forEach((row) => element.append(tile(row)));

  function fitAbove(bar) {
    scrollTo(0, 0);
    const items = [...element.children];
    for (const item of items) item.hidden = false;
    onchange?.();
    const bottom = innerHeight - bar.offsetHeight - 16;
    const boxes = items.map((item) => item.getBoundingClientRect());
    const below = boxes.map((box) => box.bottom > bottom && box.top > boxes[0].top);
    items.forEach((item, index) => (item.hidden = below[index]));
    scrollTo(0, boxes[0].bottom - bottom);
    listenTo(element.querySelector(".tile:not([hidden]) .play"));
    onchange?.();
  }

  add(rows);
  return {
    element,
    add,
    chosen: () => those("true"),
    others: () => those("false"),
    all: shown,
    /** Keep the first line of tiles and those that show above a bar, so none is confirmed unseen. */
    keepAbove(bar, signal) {
      addEventListener("resize", () => fitAbove(bar), { signal });
      fitAbove(bar);
    },
    chooseAll(all) {
      for (const row of shown()) set(row, all);
      onchange?.();
    },
  };
}

export const ids = (rows) => rows.map((row) => row.id);
