// Mending how a recording was cut into turns and tracks.

import { seen } from "../api.js";
import { decide } from "../app.js";
import { button, h } from "../dom.js";
import { clock, count } from "../words.js";
import { footer, open } from "./dialogs.js";

/** `memory` has the playback, and the row that stays picked although its id changes. */
export function mendingActions(row, memory) {
  const what = row.kind === "voice" ? "turn" : "track";
  const mend = (action, field, words) => () => {
    const time = memory.playing.time();
    const body = { id: row.id, [field]: time, seen: seen(row) };
    const pick = ({ rows }) => void (memory.row = action === "cut" ? rows.at(-1) : rows[0]);
    return decide(action, body, `${words} at ${clock(time)}.`, pick);
  };
  return [
    h("h2", null, "At the playhead"),
    h(
      ".actions",
      null,
      button("Cut", mend("cut", "time", `Cut the ${what}`), { key: "C" }),
      button("Start", mend("move-ends", "start", `The ${what} now starts`), { key: "[" }),
      button("End", mend("move-ends", "end", `The ${what} now ends`), { key: "]" }),
    ),
  ];
}

export async function askSpeakers(file) {
  const heard = new Set(file.rows.filter((row) => row.kind === "voice").map((row) => row.person));
  const answer = await open("How many people speak?", (close) => {
    const input = h("input", { type: "number", min: 1, value: file.speakers, autofocus: "" });
    const save = () => input.reportValidity() && close({ count: input.valueAsNumber || null });
    return [
      h(
        "p",
        null,
        `The lanes have ${count(heard.size, "voice")}. The speech is cut into turns again. Leave the box empty to have the number worked out.`,
      ),
      h("label", null, "Number of speakers", input),
      footer(close, button("Save", save, { kind: "primary" })),
    ];
  });
  if (answer)
    await decide("speakers", { file: file.id, ...answer }, "Cut the speech into turns again.");
}
