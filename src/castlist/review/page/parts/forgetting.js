// Erasing a person, after saying who will go, and then what remains.

import { get, seen } from "../api.js";
import { decide, whileBusy } from "../app.js";
import { h } from "../dom.js";
import { called, count, extent } from "../words.js";
import { summary } from "./cards.js";
import { askYes, inform } from "./dialogs.js";

/** The dialog shows who has this id now, since a merge elsewhere may have made them more. */
export async function forget(shown) {
  const { person } = await whileBusy(get(`people/${shown.id}`));
  const changed = JSON.stringify(seen(person)) !== JSON.stringify(seen(shown));
  const body = [
    changed &&
      h(
        "p.warning",
        null,
        `This page was out of date. It showed ${called(shown)}, with ${extent(shown)}, who is now:`,
      ),
    h(".who.large", null, summary(person)),
    h(
      "p",
      null,
      "This erases their name, faces, voice and decisions from the catalog. It cannot be undone.",
    ),
  ];
  if (!(await askYes(`Forget ${called(person)}?`, body, "Forget for good", "danger"))) return;
  const erased = await decide(
    "forget",
    { person: person.id, seen: seen(person) },
    "Forgotten.",
    () => "#/people",
  );
  if (erased) await report(erased);
}

function report({ faces, turns, files, namesakes, left, joint_model }) {
  const remains = [
    namesakes && "The name, which somebody else in the catalog has too",
    ...left.map(
      (each) => `“${each.name}” in the texts of ${count(each.files, "file")}: ${each.why}`,
    ),
    "Earlier exports, backups of the catalog, and models saved elsewhere",
    "New files, which will show this person again",
    `The originals, and their paths in the catalog (${count(files.length, "file")}):`,
  ];
  return inform(
    `Erased ${count(faces, "face")} and ${count(turns, "turn")}`,
    h(
      "p",
      null,
      "Labelling the same files again will not bring them back. ",
      joint_model && "The catalog’s joint model was dropped. ",
      "What remains:",
    ),
    h(
      "ul.remains",
      null,
      remains.filter(Boolean).map((words) => h("li", null, words)),
    ),
    h("pre", { tabindex: 0 }, files.join("\n")),
  );
}
