// The selection as chips, and the dialogs that add to it. It lives in the address.

import { get, post } from "../api.js";
import { go, whileBusy } from "../app.js";
import { button, h, icon } from "../dom.js";
import { called, dateInWords } from "../words.js";
import { portrait } from "./cards.js";
import { askWhich, finder, footer, open } from "./dialogs.js";

const DATE = "\\d{4}(-\\d\\d){0,2}";

/** The Files view's address, with each key of `changes` set to its value or values. */
export function filesLink(changes, query) {
  const next = new URLSearchParams(query);
  for (const [key, values] of Object.entries(changes)) {
    next.delete(key);
    for (const value of new Set([values].flat())) if (value) next.append(key, value);
  }
  return next.size ? `#/files?${next}` : "#/files";
}

export const phraseKey = (words) => post("phrases", { words });

/** `about` has the names of what the address gives by number or by key. */
export function filterBar(query, about) {
  const change = (changes) => go(filesLink(changes, query));
  const values = (key) => [...new Set(query.getAll(key))];
  const chips = (key, say) =>
    values(key).map((value, index) => {
      const [lead, words, picture] = say(value, index);
      const href = filesLink({ [key]: values(key).filter((each) => each !== value) }, query);
      const link = h(
        "a.chip",
        { href, "aria-label": `Take off: ${lead} ${words}` },
        picture,
        h("span.muted", null, `${lead} `),
        h("bdi.clipped", null, words),
        icon("cross"),
      );
      return h("li", null, link);
    });
  const person = (key, first, later) => (_, index) => {
    const each = about[key][index];
    return [index ? later : first, called(each), portrait(each)];
  };
  const all = [
    chips("in", (_, index) => ["In", about.in[index]]),
    chips("with", person("with", "With", "and")),
    chips("person", person("person", about.person.length > 1 ? "Any of" : "Only", "or")),
    chips("since", (day) => ["Since", dateInWords(day)]),
    chips("until", (day) => ["Until", dateInWords(day)]),
    chips("said", () => ["Words", `“${about.said}”`]),
  ].flat();
  const add = (label, key, ask) => {
    const press = () => ask().then((changes) => changes && change(changes));
    return button(label, press, { key, symbol: "plus", kind: "quiet" });
  };
  const addPerson = (key, title) => async () => {
    const chosen = await askPerson(title);
    return chosen && { [key]: [...values(key), chosen.id] };
  };
  return h(
    ".filters",
    { role: "group", "aria-label": "Filters" },
    h(
      ".actions",
      null,
      add("With", "W", addPerson("with", "Only files that also have")),
      add("Any of", "A", addPerson("person", "Only the faces and turns of")),
      add("Dates", "T", () => askDates(query)),
      add("Words", "S", () => askWords(about.said)),
      add("Folder", "O", () => askFolder(query)),
    ),
    all.length && h("ul.actions", null, all),
  );
}

const askPerson = (title) =>
  open(title, (close) => {
    const first = get("people", { count: 5 }).then(({ items }) => items);
    const { input, look, element } = finder("Name", { first, onpick: close });
    const best = async () => {
      const [found] = input.value.trim() ? await look() : [];
      return found ? close(found) : input.focus();
    };
    return [element, footer(close, button("Add", best, { kind: "primary" }))];
  });

/** Text boxes, whose values `settle` turns into changes. If it fails, the dialog says why. */
const askFor = (title, fields, hint, settle) =>
  open(title, (close) => {
    const inputs = fields.map(([, given]) => h("input", { autocomplete: "off", ...given }));
    const fault = h("p.warning", { role: "alert", hidden: "" });
    const apply = () =>
      inputs.every((input) => input.reportValidity()) &&
      settle(...inputs.map((input) => input.value.trim())).then(close, (error) => {
        Object.assign(fault, { hidden: false, textContent: error.message });
      });
    inputs[0].autofocus = true;
    inputs[0].select();
    return [
      h(
        ".fields",
        null,
        fields.map(([label], index) => h("label", null, label, inputs[index])),
      ),
      h("p.muted", null, hint),
      fault,
      footer(close, button("Apply", apply, { kind: "primary" })),
    ];
  });

const askDates = (query) =>
  askFor(
    "Dates",
    [
      ["Since", { value: query.get("since"), pattern: ` *(${DATE})? *` }],
      ["Until", { value: query.get("until"), pattern: ` *(${DATE})? *` }],
    ],
    "A year, a month or a day, such as 1965, 1965-05 or 1965-05-17. Both are included.",
    (since, until) =>
      get("selection/files", { since, until, count: 1 }).then(() => ({ since, until })),
  );

const askWords = (value) =>
  askFor(
    "Words said or written",
    [["Phrase", { value, maxlength: 1000, dir: "auto" }]],
    "In subtitles, transcripts, captions and titles. Case and accents do not count.",
    async (words) => ({ said: words && (await phraseKey(words)) }),
  );

async function askFolder(query) {
  const within = query.getAll("in").map((key) => ["in", key]);
  const folders = await whileBusy(get("selection/folders", within));
  if (!folders.length) throw new Error("There is no folder inside this one.");
  const options = folders.map(({ key, name }) => [key, h("bdi", null, name)]);
  const only = options.length === 1 && h("p", null, options[0][1]);
  const key = await askWhich("Only the files in", only, "Folder", options, "Apply");
  return key && { in: key };
}
