// What the queue's two views share: their tabs, how far the review has come, and its end.

import { get } from "../api.js";
import { decide, whileBusy } from "../app.js";
import { button, empty, h } from "../dom.js";
import { count } from "../words.js";
import { askYes } from "./dialogs.js";

async function confirmSure() {
  const levels = [0.99, 0.95, 0.9, 0.8];
  const sizes = await whileBusy(Promise.all(levels.map((least) => get("suggested", { least }))));
  const option = (least, index) =>
    h(
      "option",
      { value: least },
      `${least * 100}% sure or more: ${count(sizes[index], "appearance")}`,
    );
  const select = h("select", null, levels.map(option));
  const body = [
    h(
      "p",
      null,
      "These become your word without your seeing them, and go into face tags when you export.",
    ),
    h("label", null, "Suggestions that are", select),
  ];
  if (!(await askYes("Confirm the surest suggestions", body, "Confirm"))) return;
  await decide(
    "confirm",
    { least: Number(select.value), seen: [] },
    ({ rows }) => `Confirmed ${count(rows.length, "appearance")}.`,
  );
}

export function reviewHeading({ shelves }, current) {
  const done = shelves.confirmed + shelves.ignored;
  const everyone = shelves.all + shelves.ignored;
  const tab = (href, words) => {
    const here = href === current;
    return h(
      "a",
      { href, "aria-current": here ? "page" : null, "aria-keyshortcuts": here ? null : "V" },
      words,
      !here && h("kbd", { "aria-hidden": true }, "V"),
    );
  };
  return h(
    ".heading",
    null,
    h(
      "div",
      null,
      h("h1", null, "Review"),
      h(
        "p.muted.settled",
        null,
        h("progress", { value: done, max: everyone || 1, "aria-label": "People settled" }),
        `${done.toLocaleString("en")} of ${count(everyone, "person", "people")} settled`,
      ),
    ),
    h(
      ".actions",
      null,
      h(
        "nav.tabs",
        { "aria-label": "How to review" },
        tab("#/review", "One by one"),
        tab("#/review/sheet", "Contact sheet"),
      ),
      button("Confirm the surest…", confirmSure, { key: "B" }),
    ),
  );
}

/** The view of a queue that has no question. */
export function finished(heading, { skipped, labelling, empty: unscanned }) {
  const waiting = labelling > 0 || unscanned;
  const again = button("Ask about those again", () =>
    decide("unskip", {}, "The skipped questions are back."),
  );
  const rest = skipped
    ? [`You skipped ${count(skipped, "appearance")}.`, h("br"), again]
    : "castlist export takes the names to your other tools.";
  const words = waiting
    ? empty(
        "Questions will come",
        "They appear here when castlist label has finished. If it was stopped, run it again.",
      )
    : empty("Nothing left to ask", rest);
  return { title: "Review", nodes: [heading, words], waiting };
}
