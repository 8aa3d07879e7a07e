// What can be decided about some faces or turns of one person, wherever they are shown.

import { seen } from "../api.js";
import { decide } from "../app.js";
import { button, h } from "../dom.js";
import { called, extent, rowsInWords } from "../words.js";
import { summary } from "./cards.js";
import { askWhich, askYes } from "./dialogs.js";
import { askName } from "./naming.js";
import { ids } from "./tiles.js";

const isTurn = (row) => row.kind === "voice";
function these(rows) {
  if (rows.length === 1) return isTurn(rows[0]) ? "this turn" : "this face";
  return `${rows.every(isTurn) || !rows.some(isTurn) ? "these " : ""}${rowsInWords(rows)}`;
}

/** How far a decision about these rows may reach, the narrowest first, each with its words. */
function scopes(rows, person) {
  const files = new Set(rows.map((row) => row.file)).size > 1 ? "these files" : "this file";
  return {
    rows: `Only ${these(rows)}`,
    ...(rows.every(isTurn) && rows.length < person.turns && { voice: `This voice in ${files}` }),
    ...(rows.length < person.faces + person.turns && { person: `This person: ${extent(person)}` }),
  };
}

async function nameRows(rows, person, then) {
  const offered = Object.entries(scopes(rows, person));
  const given = await askName("Who is this?", { shown: rows, person, scopes: offered });
  if (!given) return;
  const { scope, name } = given;
  const alone = scope === "rows" && rows.every(isTurn);
  const what = { rows: rowsInWords(rows), voice: "this voice", person: "this person" }[scope];
  const body = {
    ...given,
    ids: ids(rows),
    alone,
    seen: seen(rows, scope === "person" ? person : []),
  };
  await decide("name-rows", body, `Named ${what} ${name}.`, then);
}

/** What is refused is the name on screen, whatever a scan has called the rows since. */
export function rejectRows(rows, { name }, scope, then) {
  const what = scope === "voice" && rows.every(isTurn) ? "this voice" : these(rows);
  const body = { ids: ids(rows), name, scope, seen: seen(rows) };
  return decide("reject", body, `Rejected ${what}${name ? ` as ${name}` : ""}.`, then);
}

async function refuse(rows, person, then) {
  const offered = Object.entries(scopes(rows, person)).filter(([scope]) => scope !== "person");
  const scope =
    offered.length > 1
      ? await askWhich(`What is not ${called(person)}?`, null, "Take away", offered, "Reject")
      : "rows";
  if (scope) await rejectRows(rows, person, scope, then);
}

export function nothingButton(rows, then) {
  const body = { ids: ids(rows), scope: "rows", nothing: true, seen: seen(rows) };
  const discard = () => decide("reject", body, `Removed ${rowsInWords(rows)}.`, then);
  return button(`Not a ${rows.every(isTurn) ? "voice" : "face"}`, discard, { key: "X" });
}

export function rowActions(rows, person, then) {
  const open = rows.filter((row) => row.status !== "confirmed");
  const doubtful = open.some((row) => !row.name);
  const said = `Confirmed ${rowsInWords(open)} as ${person.name}.`;
  const named = { name: person.name, same_as: person.id, scope: "rows", alone: false };
  const confirm = () =>
    doubtful
      ? decide("name-rows", { ...named, ids: ids(open), seen: seen(open, person) }, said, then)
      : decide("confirm", { ids: ids(open), seen: seen(open) }, said, then);
  return [
    open.length &&
      person.name &&
      button(doubtful ? ["Confirm as ", h("bdi", null, person.name)] : "Confirm", confirm, {
        key: "Y",
        kind: "primary",
      }),
    button("Not this person", () => refuse(rows, person, then), { key: "N" }),
    button(person.name ? "Someone else…" : "Name…", () => nameRows(rows, person, then), {
      key: "E",
    }),
    nothingButton(rows, then),
  ];
}

/** `rows` are those on screen. Somebody who has a name is not ignored by one slip of a finger. */
export async function ignore(person, rows, then) {
  const body = [
    h(".who.large", null, summary(person)),
    h(
      "p",
      null,
      "They will have no name, and be left out of lists and questions. They wait under People, Ignored.",
    ),
  ];
  if (person.name && !(await askYes(`Ignore ${person.name}?`, body, "Ignore"))) return;
  await decide(
    "ignore",
    { person: person.id, seen: seen(person, rows) },
    `Ignored ${called(person)}.`,
    then,
  );
}
