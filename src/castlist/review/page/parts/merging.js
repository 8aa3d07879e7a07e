// Making two people one, after seeing both and what speaks against it.

import { get, seen } from "../api.js";
import { decide, whileBusy } from "../app.js";
import { button, h } from "../dom.js";
import { called, count } from "../words.js";
import { summary, voiceOf } from "./cards.js";
import { askWhich, askYes, finder, footer, open } from "./dialogs.js";

const TITLE = "Are these two the same person?";

const preview = (person, other) => whileBusy(get(`people/${person.id}/merge/${other.id}`));

function warnings({ bothConfirmed, together }) {
  const rest = together.length > 1 && ` and ${count(together.length - 1, "other file")}`;
  return [
    bothConfirmed && "Both are confirmed, as two people.",
    together.length && [
      "Both are in ",
      h("bdi", null, together[0]),
      rest,
      " together, so they are probably two people.",
    ],
  ].filter(Boolean);
}

const both = (found) => [
  h(
    "ul.duplicates",
    null,
    found.people.map((each) => h("li", null, h(".who.large", null, summary(each)), voiceOf(each))),
  ),
  warnings(found).map((words) => h("p.warning", null, words)),
];

/** To give a whole person another's name is a merge too, so it gets a merge's warnings. */
export async function mayJoin(person, other) {
  const found = await preview(person, other);
  return !warnings(found).length || askYes(TITLE, both(found), "Merge anyway", "danger");
}

export async function merge(person, other, then) {
  const found = await preview(person, other);
  const names = new Set([found.name, ...found.people.map((each) => each.name).filter(Boolean)]);
  const options = [...names].map((name) => [{ name }, h("bdi", null, name)]);
  const yes = warnings(found).length ? "Merge anyway" : "Merge";
  const chosen = await askWhich(TITLE, both(found), "The name to keep", options, yes);
  if (!chosen) return;
  const [one, two] = found.people;
  const body = { person: one.id, other: two.id, name: chosen.name, seen: seen(one, two) };
  await decide("merge", body, `Merged ${called(one)} and ${called(two)}.`, then);
}

/** `alike` resolves to those who are offered before anything is typed. Enter takes the first. */
export const askOther = (person, alike) =>
  open(`Merge ${called(person)} with…`, (close) => {
    const { element, look } = finder("Name or id", {
      first: alike,
      without: person.id,
      onpick: close,
    });
    const nobody = h("p.muted", { hidden: "", role: "status" }, "Nobody else has this name or id.");
    const takeFirst = async () => {
      const [first] = await look();
      nobody.hidden = false;
      if (first) close(first);
    };
    return [element, nobody, footer(close, button("Next", takeFirst, { kind: "primary" }))];
  });
