// Many suggestions at a glance, to be confirmed together.

import { get, seen } from "../api.js";
import { decide } from "../app.js";
import { button, empty, fill, h } from "../dom.js";
import { badgeAmong, nameOf } from "../parts/cards.js";
import { contextPanel } from "../parts/context.js";
import { finished, reviewHeading } from "../parts/progress.js";
import { ids, tileGrid } from "../parts/tiles.js";
import { rowsInWords } from "../words.js";

const MOST = 40;

export async function sheetView({ status: coming, signal }) {
  const [questions, status] = await Promise.all([
    get("questions", { count: MOST, named: true }),
    coming,
  ]);
  const heading = reviewHeading(status, "#/review/sheet");
  const people = new Map(questions.map(({ person }) => [person.id, person]));
  const personOf = (row) => people.get(row.person);
  const rows = questions.flatMap((each) => each.rows).slice(0, MOST);
  if (!rows.length) {
    if (status.labelling || !status.shelves.unnamed) return finished(heading, status);
    const rest = empty(
      "No suggestions are waiting",
      h("a", { href: "#/review" }, "Name the others one by one."),
    );
    return { title: "Review", nodes: [heading, rest] };
  }
  const context = contextPanel();
  const bar = h(".selection", { role: "group", "aria-label": "The answer" });
  const offer = () => {
    const [kept, crossed] = [grid.chosen(), grid.others()];
    const words = (confirm, reject) =>
      [
        kept.length && `${confirm} ${rowsInWords(kept)}`,
        crossed.length && `${reject} ${rowsInWords(crossed)}`,
      ].filter(Boolean);
    const shown = grid.all();
    const body = {
      names: Object.fromEntries(kept.map((row) => [row.id, personOf(row).name])),
      wrong: ids(crossed),
      seen: seen(shown, [...new Set(shown.map(personOf))]),
    };
    const answer = () => decide("answer", body, `${words("Confirmed", "Rejected").join(". ")}.`);
    fill(
      bar,
      h("span", null, "Cross out any whose name is wrong."),
      button(words("Confirm", kept.length ? "reject" : "Reject").join(", "), answer, {
        key: "Y",
        kind: "primary",
      }),
    );
  };
  const under = (row) => [
    h("p.facts", null, badgeAmong(personOf(row), row)),
    nameOf(personOf(row)),
  ];
  const grid = tileGrid(rows, { under, chosen: true, onchange: offer, onlook: context.show });
  offer();
  context.show(rows[0]);
  return {
    title: "Review",
    nodes: [heading, h(".columns.sheet", null, grid.element, context.element), bar],
    onshown: () => grid.keepAbove(bar, signal),
  };
}
