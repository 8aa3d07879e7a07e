// What can be decided about some faces or turns, wherever they are shown.

import { decide } from "../app.js";
import { button } from "../dom.js";
import { rowsInWords } from "../words.js";
import { askName } from "./dialogs.js";
import { ids, namesFor } from "./tiles.js";

export const nameRows = (rows, name, wrong = [], then) =>
  decide(
    "answer",
    { names: namesFor(rows, name), wrong: ids(wrong) },
    `Confirmed ${rowsInWords(rows)}${name ? ` as ${name}` : ""}.`,
    then,
  );

export const rejectRows = (rows, then) =>
  decide("reject", { ids: ids(rows) }, `Rejected ${rowsInWords(rows)}.`, then);

export function nothingButton(rows, then) {
  const kind = rows.every((row) => row.kind === "voice") ? "voice" : "face";
  const discard = () =>
    decide("reject", { ids: ids(rows), nothing: true }, `Removed ${rowsInWords(rows)}.`, then);
  return button(`Not a ${kind}`, discard, { key: "X" });
}

export function rowActions(rows, then) {
  const suggested = rows.filter((row) => row.status === "suggested");
  const rename = async () => {
    const name = await askName(`Name ${rowsInWords(rows)}`);
    if (name) await nameRows(rows, name, [], then);
  };
  return [
    suggested.length &&
      button("Confirm", () => nameRows(suggested, null, [], then), { key: "Y", kind: "primary" }),
    button("Not this person", () => rejectRows(rows, then), { key: "N" }),
    button(rows.some((row) => row.name) ? "Someone else…" : "Name…", rename, { key: "E" }),
    nothingButton(rows, then),
  ];
}
