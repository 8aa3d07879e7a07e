// The file that a face or a turn comes from, beside a question about it.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { where } from "../words.js";
import { boxAt } from "./boxes.js";
import { reasons, rowLink } from "./cards.js";
import { captions, fractions, frame, picture, place } from "./stage.js";

export function contextPanel() {
  const link = h("a", { "aria-keyshortcuts": "O" });
  const opener = h("p", null, link, " ", h("kbd", { "aria-hidden": true }, "O"));
  const element = h("section.context.panel", { "aria-label": "Where this comes from" }, opener);
  const files = new Map();
  let current = null;
  let pause;

  async function load(row) {
    if (!files.has(row.file)) files.set(row.file, get(`files/${row.file}`));
    const file = await files.get(row.file);
    const middle = (row.start + row.end) / 2;
    const isTrack = row.box && row.start !== null;
    const paths = isTrack
      ? await get(`files/${row.file}/tracks`, { start: middle, end: middle })
      : {};
    if (row !== current) return;
    const there = paths[row.id]
      ? boxAt(paths[row.id], middle)
      : row.box && fractions(file, row.box);
    const box = there && !file.trouble && place(h(".box.asked"), there);
    const cues = file.texts.filter(
      ({ source, span }) => source === "subtitle" && span[0] < row.end && row.start < span[1],
    );
    fill(link, where({ ...row, fileName: file.name, missing: false }));
    fill(
      element,
      file.kind !== "audio" && h(".stage", null, frame(file, picture(file, middle), box)),
      opener,
      cues.length &&
        h(
          "blockquote",
          { dir: "auto" },
          cues
            .slice(0, 4)
            .map((cue) => cue.text)
            .join(" "),
        ),
      captions(file),
      reasons([row], { most: 3 }),
    );
  }

  /** A pointer that is only passing over a tile decodes nothing. */
  function show(row) {
    if (row === current) return;
    clearTimeout(pause);
    pause = setTimeout(() => load(row), current ? 120 : 0);
    current = row;
    link.href = rowLink(row);
    fill(link, where(row));
  }

  return { element, show };
}
