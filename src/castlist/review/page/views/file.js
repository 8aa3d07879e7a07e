// One file: a photo with its boxes beside its caption, or a player.

import { get } from "../api.js";
import { decide } from "../app.js";
import { button, fill, h } from "../dom.js";
import { rowActions } from "../parts/actions.js";
import { badge, nameOf, personLink, portrait, reasons } from "../parts/cards.js";
import { askName } from "../parts/dialogs.js";
import { drawBox } from "../parts/drawing.js";
import { boxLabel, captions, fractions, frame, picture, place } from "../parts/stage.js";
import { capital, clock, labelled } from "../words.js";
import { player } from "./player.js";

export async function fileView({ id, query, signal }) {
  const file = await get(`files/${id}`);
  const first = file.rows.find((row) => row.id === query.get("row"));
  const chosen = h("section.panel.chosen", { "aria-live": "polite" });
  const here = (row, time) =>
    `#/file/${file.id}?${new URLSearchParams({ row: row?.id ?? "", time: time ?? 0 })}`;
  const describe = (row, time) =>
    fill(chosen, row ? details(file, row, () => here(row, time?.())) : hint(file));
  const start = Number(query.get("time") ?? first?.start) || 0;
  const { stage, tool } =
    file.kind === "photo"
      ? photo(file, first, describe)
      : player(file, first, start, describe, signal);
  const text = captions(file);
  const heading = h(
    ".heading",
    null,
    h("div", null, h("h1.file", null, file.name), h("p.muted.path", null, file.folder)),
    tool,
  );
  const side = h(
    ".side",
    null,
    text && h("section.panel", null, h("h2", null, "Text with this file"), text),
    chosen,
  );
  return {
    title: capital(file.kind === "audio" ? "recording" : file.kind),
    nodes: [heading, h(".columns", null, h("div", null, stage), side)],
  };
}

const hint = (file) =>
  h(
    "p.muted",
    null,
    file.rows.length
      ? "Choose somebody to see why they have their name, or to correct it."
      : "Nobody was found in this file.",
  );

function details(file, row, then) {
  const person = file.people.find((each) => each.id === row.person);
  const when =
    row.start !== null && `${capital(row.presence)}, ${clock(row.start)} to ${clock(row.end)}`;
  const words = h("span", null, nameOf(row), h("span.facts", null, badge(row), when));
  return [
    h("a.who.large", { href: personLink(row.person) }, portrait(person ?? row), words),
    reasons([row]),
    h(".actions", null, rowActions([row], then)),
  ];
}

function photo(file, first, describe) {
  const boxes = new Map();
  const choose = (row) => {
    for (const [each, box] of boxes) box.ariaPressed = each === row;
    describe(row);
  };
  // The smallest come last, so that none lies under another.
  for (const row of file.rows.toSorted((a, b) => b.box[2] - a.box[2])) {
    const box = h(
      `button.box.${row.status}`,
      { "aria-label": labelled(row), onclick: () => choose(row) },
      boxLabel(row),
    );
    boxes.set(row, place(box, fractions(file, row.box)));
  }
  choose(first ?? (file.rows.length === 1 ? file.rows[0] : null));
  const framed = frame(file, picture(file), [...boxes.values()]);
  const how = h(
    "p.notice",
    { hidden: "" },
    "Drag around the face. Or move the box with the arrows, size it with Shift, and press Enter.",
  );
  const add = async () => {
    how.hidden = false;
    const drawn = await drawBox(framed);
    how.hidden = true;
    const name = drawn && (await askName("Add this face", { optional: true }));
    if (name === null) return;
    const box = drawn.map((value, index) => value * (index % 2 ? file.height : file.width));
    await decide(
      "add-face",
      { file: file.id, box, name: name || null },
      "Added the face.",
      ({ rows }) => `#/file/${file.id}?row=${rows[0]}`,
    );
  };
  return {
    stage: [h(".stage", null, framed), how],
    tool: !file.missing && button("Add a missed face", add, { key: "A", symbol: "plus" }),
  };
}
