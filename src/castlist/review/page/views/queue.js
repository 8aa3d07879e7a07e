// One question at a time, the one whose answer settles most.

import { get, seen } from "../api.js";
import { decide } from "../app.js";
import { button, fill, h } from "../dom.js";
import { ignore, nothingButton, rejectRows } from "../parts/actions.js";
import { badgeAmong, personLink } from "../parts/cards.js";
import { contextPanel } from "../parts/context.js";
import { askName, whose } from "../parts/naming.js";
import { finished, reviewHeading } from "../parts/progress.js";
import { ids, tileGrid } from "../parts/tiles.js";
import { capital, clock, count, rowsInWords, years } from "../words.js";

export async function queueView({ status: coming, signal }) {
  const [[question], status] = await Promise.all([get("questions"), coming]);
  const heading = reviewHeading(status, "#/review");
  if (!question) return finished(heading, status);
  const { person, rows } = question;
  const context = contextPanel();
  const answers = h(".answers");
  const notes = h("p.muted");
  const under = (row) =>
    h("p.facts", null, badgeAmong(person, row), row.kind === "voice" && clock(row.end - row.start));
  const offer = () => {
    fill(notes, remarks(person, grid.all()));
    fill(answers, buttons(question, grid));
  };
  const grid = tileGrid(rows, { under, chosen: true, onchange: offer, onlook: context.show });
  grid.element.classList.toggle("few", rows.length <= 3);
  offer();
  context.show(rows[0]);

  const name = h("a", { href: personLink(person.id) }, h("bdi", null, person.name ?? "this"));
  const asking = h(
    "section.question.panel",
    null,
    h(
      "h2",
      { "aria-live": "polite" },
      person.name
        ? [rows.length > 1 ? "Are these " : "Is this ", name, "?"]
        : ["Who is ", name, "?"],
    ),
    notes,
    grid.element,
    answers,
  );
  return {
    title: "Review",
    nodes: [heading, h(".columns.even", null, asking, context.element)],
    onshown: () => grid.keepAbove(answers, signal),
  };
}

function remarks(person, rows) {
  const unseen = person.faces + person.turns - rows.length;
  const notes = [
    years(person) && `${capital(years(person))}.`,
    `In ${count(person.files, "file")}.`,
    unseen > 0 && `Your answer also bears on ${count(unseen, "other appearance")}.`,
    rows.length > 1 && "Cross out any that do not belong.",
    rows.some((row) => row.kind === "voice") &&
      h(
        "span",
        null,
        "A turn stands for that voice in its file. Listen with ",
        h("kbd", null, "L"),
      ),
  ];
  return notes.filter(Boolean).map((note) => [note, " "]);
}

function buttons({ person, choices }, grid) {
  const [rows, kept, crossed] = [grid.all(), grid.chosen(), grid.others()];
  const call = (given) =>
    given &&
    decide(
      "answer",
      {
        ...given,
        names: Object.fromEntries(kept.map((row) => [row.id, given.name])),
        wrong: ids(crossed),
        seen: seen(rows, person),
      },
      `Confirmed ${rowsInWords(kept)} as ${given.name}.`,
    );
  const type = async () => call(await askName("Who is this?", { shown: kept, person }));
  const skip = button(
    "Skip",
    () =>
      decide("skip", { ids: ids(rows), seen: seen(rows) }, "Skipped. You will not be asked again."),
    { key: "S" },
  );
  const no =
    person.name &&
    button(rows.length > 1 ? "No, none" : "No", () => rejectRows(rows, person, "voice"), {
      key: "N",
    });
  if (!kept.length) return h(".actions", null, no, skip);
  const yes = rows.length === 1 ? "Yes" : crossed.length ? `Yes, these ${kept.length}` : "Yes, all";
  const choice = (name, index) =>
    button(h("bdi", null, name), async () => call(await whose({ name }, kept, person)), {
      key: String(index + 1),
    });
  return [
    person.name &&
      h(
        ".actions.main",
        null,
        button(yes, () => call({ name: person.name }), { key: "Y", kind: "primary" }),
        no,
      ),
    h(
      ".actions",
      null,
      choices.map(choice),
      button(person.name || choices.length ? "Someone else…" : "Type a name…", type, {
        key: "E",
        kind: person.name || choices.length ? "" : "primary",
      }),
    ),
    h(
      ".actions.lesser",
      null,
      // To ignore is about the whole person, so it would take the crossed out along.
      person.status !== "confirmed" &&
        !crossed.length &&
        button("A stranger", () => ignore(person, rows), { key: "I" }),
      nothingButton(kept),
      skip,
    ),
  ];
}
