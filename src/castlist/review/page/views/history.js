// Every decision in words, the newest first. Any one can be taken back.

import { get } from "../api.js";
import { undo } from "../app.js";
import { button, empty, h, pages } from "../dom.js";
import { personLink, portrait } from "../parts/cards.js";
import { called } from "../words.js";

const WHEN = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

function entry({ number, made, words, people, undoable }) {
  const link = (person) =>
    h(
      "a",
      { href: personLink(person.id), "aria-label": called(person), title: called(person) },
      portrait(person),
    );
  const takeBack = button("Undo", () => undo(number, words));
  takeBack.ariaLabel = `Undo: ${words}`;
  return h(
    "li",
    null,
    h(
      "div",
      null,
      h("p", null, words),
      h("p.facts", null, `${number} · ${WHEN.format(new Date(made))}`),
    ),
    h(".faces", null, people.map(link)),
    undoable && takeBack,
  );
}

export async function historyView({ visit }) {
  const entries = await pages((part) => get("history", part), visit.memory);
  const list = h("ul.history.panel", null, entries.items.map(entry));
  entries.onmore = (items) => list.append(...items.map(entry));
  return {
    title: "History",
    nodes: [
      h(".heading", null, h("h1", null, "History")),
      entries.items.length
        ? list
        : empty("Nothing is decided yet", "Each decision is listed here, and can be taken back."),
      entries.more,
    ],
  };
}
