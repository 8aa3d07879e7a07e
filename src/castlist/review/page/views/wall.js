// Everyone, as a wall of faces.

import { get } from "../api.js";
import { empty, h, pages } from "../dom.js";
import { card, wall } from "../parts/cards.js";
import { capital, count } from "../words.js";

const NOBODY = {
  all: ["Nobody yet", "Run castlist label on a folder, and the people in it will appear here."],
  confirmed: ["No name is confirmed yet", "Review asks about those that matter most first."],
  suggested: [
    "No suggestions are waiting",
    "Names come from captions, tags, subtitles and your answers.",
  ],
  unnamed: ["Nobody is unnamed", "Everyone has a name, or has been ignored."],
  ignored: [
    "Nobody is ignored",
    "Strangers whom you ignore wait here, in case you come to name them.",
  ],
};

export async function wallView({ query, status: coming, visit }) {
  const shelf = query.get("shelf") ?? "all";
  const [people, status] = await Promise.all([
    pages((part) => get("people", { shelf, ...part }), visit.memory),
    coming,
  ]);
  const { shelves, catalog } = status;
  const list = wall(people.items);
  people.onmore = (items) => list.append(...items.map(card));
  const waiting = !people.items.length && status.labelling > 0;
  const nobody = waiting
    ? ["People will come", "They appear here once the files are linked."]
    : NOBODY[shelf];
  const tab = ([name, size]) =>
    h(
      "a",
      { href: `#/people?shelf=${name}`, "aria-current": name === shelf ? "page" : null },
      capital(name),
      h("span.count", null, size.toLocaleString("en")),
    );
  const heading = h(
    "div",
    null,
    h("h1", null, "People"),
    h("p.muted", null, `${count(shelves.all, "person", "people")} in ${catalog}`),
  );
  return {
    title: "People",
    nodes: [
      h(
        ".heading",
        null,
        heading,
        h("nav.tabs", { "aria-label": "Show" }, Object.entries(shelves).map(tab)),
      ),
      people.items.length ? list : empty(...nobody),
      people.more,
    ],
    waiting: waiting || status.empty,
  };
}
