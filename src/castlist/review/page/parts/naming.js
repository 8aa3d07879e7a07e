// Asking for a name, how far it reaches, and whose it is if somebody has it already.
// The answer is `{ name, scope }` with, for a name in use, `same_as` a person or `new`.

import { get } from "../api.js";
import { whileBusy } from "../app.js";
import { button, h } from "../dom.js";
import { portrait, summary } from "./cards.js";
import { askWhich, finder, footer, open, radios } from "./dialogs.js";
import { mayJoin } from "./merging.js";

const MOST_SHOWN = 5;

const faces = (shown) =>
  shown.length && h(".faces", null, shown.slice(0, MOST_SHOWN).map(portrait));

/**
 * `shown` are the rows or the person to be named, and `person` is who they are now. `scopes` are
 * `[scope, ...words]` to choose among. With `optional`, an empty box gives a null name.
 */
export async function askName(title, { shown = [], person, scopes = [["rows"]], value, optional }) {
  const given = await open(title, (close) => {
    const reach = radios("The name is for", scopes);
    const give = (name, holder) => close({ name, holder, scope: reach.value() });
    const { input, element } = finder(optional ? "Name, if you know it" : "Name", {
      value,
      onpick: (holder) => give(holder.name, holder),
    });
    const save = () =>
      optional || input.value.trim() ? give(input.value.trim() || null) : input.focus();
    return [
      faces(shown),
      reach.element,
      element,
      footer(close, button("Save", save, { kind: "primary" })),
    ];
  });
  return given?.name ? whose(given, shown, person) : given && { name: null };
}

/** Settle whose a name is, unless the user has picked its `holder`. */
export async function whose({ name, scope, holder }, shown, person) {
  if (!holder) {
    const holders = await whileBusy(get("called", { name }));
    if (holders.every((each) => each.id === person?.id)) return { name, scope };
    holder = await askWhich(
      [holders.length > 1 ? "Which " : "Is this the same ", h("bdi", null, holders[0].name), "?"],
      faces(shown),
      "The name is in use",
      [
        ...holders.map((each) => [each, h("span.who", null, summary(each))]),
        ["new", "Another person with this name"],
      ],
      "Save",
    );
    if (!holder) return null;
    if (holder === "new") return { name, scope, new: true };
  }
  const merges = scope === "person" && holder.id !== person.id;
  if (merges && !(await mayJoin(person, holder))) return null;
  return { name: holder.name ?? name, scope, same_as: holder.id };
}
