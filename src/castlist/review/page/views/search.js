// Who fits a name, or the face or voice in a dropped file.

import { get, searchWith } from "../api.js";
import { go, revision } from "../app.js";
import { empty, fill, h } from "../dom.js";
import { nameOf, personLink, portrait, rowLink, wall } from "../parts/cards.js";
import { playButton } from "../parts/voice.js";
import { count, percent, where } from "../words.js";

let sample = null;

export function searchFor(file) {
  if (!file) return;
  sample = { file };
  document.getElementById("search").value = "";
  go("#/search/sample");
}

const page = (title, ...nodes) => ({
  title: "Search",
  nodes: [h(".heading", null, h("h1", null, title)), nodes],
});

export async function searchView({ id }) {
  if (id === "sample" && sample) {
    if (sample.revision !== revision()) {
      sample.revision = revision();
      sample.hits = searchWith(sample.file).catch((error) => error);
    }
    const results = h("div", { "aria-live": "polite" }, empty("Looking and listening…"));
    sample.hits.then((hits) => fill(results, found(hits)));
    return page(["Who is in ", h("bdi", null, sample.file.name), "?"], results);
  }
  const name = document.getElementById("search").value.trim();
  if (!name)
    return page(
      "Search",
      empty("Type a name", "Or drop a photo, a clip or a recording on this page."),
    );
  const people = await get("search", { name });
  if (!people.length)
    return page(
      "Search",
      empty(`Nobody is called “${name}”`, "Try a part of the name, or drop a photo of them here."),
    );
  return page(
    [`${count(people.length, "person", "people")} for “`, h("bdi", null, name), "”"],
    wall(people),
  );
}

function found(hits) {
  if (hits instanceof Error) return empty("This file cannot be searched for", hits.message);
  if (!hits.length) return empty("Nobody in the catalog is like them");
  const hit = (row) =>
    h(
      "li.card",
      null,
      h("a", { href: rowLink(row), "aria-label": `Open ${where(row)}` }, portrait(row)),
      h("a", { href: personLink(row.person) }, nameOf(row)),
      h(
        "p.facts",
        null,
        h(
          "span.badge",
          null,
          row.match === "resemblance" ? "Resemblance only" : `${percent(row.score)} match`,
        ),
      ),
      h("p.facts", null, h("span.clipped", { title: where(row) }, where(row))),
      row.kind === "voice" && playButton(row.id, `Play the turn in ${where(row)}`),
    );
  return h("ul.grid.wall", null, hits.map(hit));
}
