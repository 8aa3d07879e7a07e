// A grid of faces and turns to choose among.

import { h, icon } from "../dom.js";
import { where } from "../words.js";
import { portrait } from "./cards.js";
import { playButton } from "./voice.js";

/**
 * `under(row)` is a tile's text. With `chosen`, all begin chosen, and a click crosses one out.
 * `onchange` hears of each click, and `onlook(row)` of each tile that is pointed at or focused.
 */
export function tileGrid(rows, { under, chosen = false, onchange, onlook }) {
  const toggles = new Map();
  let last = null;

  function tile(row) {
    const toggle = h(
      "button.pick",
      { "aria-pressed": chosen, "aria-label": `The ${row.kind} in ${where(row)}` },
      portrait(row),
      h("span.mark.on", null, icon("tick")),
      chosen && h("span.mark.off", null, icon("cross")),
    );
    toggle.onfocus = () => onlook?.(row);
    toggle.onclick = (event) => {
      const all = [...toggles.values()];
      const [from, to] = [event.shiftKey && last ? last : toggle, toggle].map((each) =>
        all.indexOf(each),
      );
      const now = toggle.ariaPressed !== "true";
      for (const each of all.slice(Math.min(from, to), Math.max(from, to) + 1))
        each.ariaPressed = now;
      last = toggle;
      onchange?.();
    };
    toggles.set(row, toggle);
    const play = row.kind === "voice" && playButton(row.id, `Play the turn in ${where(row)}`);
    return h("li.tile", { onpointermove: () => onlook?.(row) }, toggle, play, under(row));
  }

  const those = (pressed) =>
    [...toggles].filter(([, each]) => each.ariaPressed === pressed).map(([row]) => row);
  return {
    element: h(chosen ? "ul.grid.tiles.opting-out" : "ul.grid.tiles", null, rows.map(tile)),
    tile,
    chosen: () => those("true"),
    others: () => those("false"),
    all: () => [...toggles.keys()],
    /** Keep the first line of tiles and those that show above a bar, so none is confirmed unseen. */
    fitAbove(bar) {
      scrollTo(0, 0);
      const bottom = innerHeight - bar.offsetHeight - 16;
      const tiles = [...toggles].map(([row, each]) => [
        row,
        each.parentElement.getBoundingClientRect(),
      ]);
      for (const [row, box] of tiles) {
        if (box.bottom <= bottom || box.top === tiles[0][1].top) continue;
        toggles.get(row).parentElement.remove();
        toggles.delete(row);
      }
      onchange?.();
    },
    chooseAll(all) {
      for (const each of toggles.values()) each.ariaPressed = all;
      onchange?.();
    },
  };
}

export const ids = (rows) => rows.map((row) => row.id);
export const namesFor = (rows, name) =>
  Object.fromEntries(rows.map((row) => [row.id, name ?? row.name]));
