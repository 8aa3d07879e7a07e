// A person's record: other names, life dates and outside ids.

import { seen } from "../api.js";
import { decide } from "../app.js";
import { button, fill, h } from "../dom.js";
import { called } from "../words.js";
import { footer, open } from "./dialogs.js";

const SCHEMES = { wikidata: "Wikidata", gnd: "GND", viaf: "VIAF" };

const parted = (id) => id.split(/:(.*)/);
const valuesOf = (record, scheme) =>
  record.ids
    .map(parted)
    .filter(([each]) => each === scheme)
    .map(([, value]) => value);
const schemesOf = (record) => [
  ...new Set([...Object.keys(SCHEMES), ...record.ids.map((id) => parted(id)[0])]),
];
const title = (scheme) => (Object.hasOwn(SCHEMES, scheme) ? SCHEMES[scheme] : scheme);
const without = (some, others) => some.filter((each) => !others.includes(each));

export function recordPanel(person, record) {
  const facts = [
    ["Id", [record.id]],
    ["Other names", record.aliases],
    ["Born", [record.born]],
    ["Died", [record.died]],
    ...schemesOf(record).map((scheme) => [title(scheme), valuesOf(record, scheme)]),
  ].filter(([, values]) => values[0]);
  const fact = ([label, values]) => [
    h("dt", null, label),
    h(
      "dd",
      null,
      values.map((value) => h("bdi", null, value)),
    ),
  ];
  const change = button("Edit…", () => edit(person, record), { key: "D", kind: "quiet" });
  return h(
    "section.panel",
    null,
    h(".subheading", null, h("h2", null, "Record"), change),
    h("dl.record", null, facts.map(fact)),
  );
}

/** Only what was changed is sent, so that an edit made elsewhere meanwhile stays. */
const edit = (person, record) =>
  open(`The record of ${called(person)}`, (close) => {
    const names = h("textarea", { rows: 3, dir: "auto" }, record.aliases.join("\n"));
    const field = (value, placeholder) => h("input", { value, placeholder, autocomplete: "off" });
    const [born, died] = [record.born, record.died].map((date) =>
      field(date, "YYYY or YYYY-MM-DD"),
    );
    const outside = schemesOf(record).map((scheme) => [
      scheme,
      field(valuesOf(record, scheme).join(" ")),
    ]);
    const problem = h("p.warning", { role: "alert", hidden: "" });
    const changed = (input) => (input.value === input.defaultValue ? null : input.value);
    const save = async () => {
      const aliases = names.value
        .split("\n")
        .map((line) => line.trim())
        .filter(Boolean);
      const ids = outside.flatMap(([scheme, input]) =>
        input.value
          .split(/[\s,;]+/)
          .filter(Boolean)
          .map((value) => `${scheme}:${value}`),
      );
      const body = {
        person: person.id,
        born: changed(born),
        died: changed(died),
        aliases: without(aliases, record.aliases),
        ids: without(ids, record.ids),
        drop: without([...record.aliases, ...record.ids], [...aliases, ...ids]),
        seen: seen(person),
      };
      try {
        await decide("describe", body, `Saved the record of ${called(person)}.`);
        close();
      } catch (error) {
        fill(problem, error.message);
        problem.hidden = false;
      }
    };
    const labelled = (words, input) => h("label", null, words, input);
    return [
      labelled("Other names, one on a line", names),
      h(".fields", null, labelled("Born", born), labelled("Died", died)),
      h(
        ".fields",
        null,
        outside.map(([scheme, input]) => labelled(title(scheme), input)),
      ),
      problem,
      footer(close, button("Save", save, { kind: "primary" })),
    ];
  });
