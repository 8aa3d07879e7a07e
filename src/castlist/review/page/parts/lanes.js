// A lane for each person: when they are seen, heard, and seen speaking.

import { h, svg } from "../dom.js";
import { called, clock } from "../words.js";
import { badgeAmong, nameOf, personLink, portrait } from "./cards.js";

const TICKS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 18000, 36000, 72000];
const seconds = (rows) => rows.reduce((sum, row) => sum + row.end - row.start, 0);

/** All of one kind of bar as one path, since a long recording has thousands. */
function bars(presence, spans, top, duration) {
  const least = duration / 800;
  const outline = spans.map(
    ([start, end]) => `M${start} ${top}h${Math.max(end - start, least)}v12H${start}z`,
  );
  return svg("path", { class: presence, d: outline.join("") });
}

/** `onpick(time, row)` has the row that was clicked, if any. */
export function lanes(file, onpick) {
  const { duration } = file;
  const byPerson = Map.groupBy(file.rows, (row) => row.person);
  const people = file.people.toSorted(
    (a, b) => seconds(byPerson.get(b.id)) - seconds(byPerson.get(a.id)),
  );
  const spans = (rows, kind) =>
    rows.filter((row) => row.kind === kind).map((row) => [row.start, row.end]);

  function lane(person) {
    const rows = byPerson.get(person.id);
    const drawing = svg(
      "svg",
      { viewBox: `0 0 ${duration} 40`, preserveAspectRatio: "none", "aria-hidden": true },
      bars("seen", spans(rows, "face"), 6, duration),
      bars(
        "speaking",
        rows.flatMap((row) => row.speaks),
        6,
        duration,
      ),
      bars("heard", spans(rows, "voice"), file.kind === "video" ? 22 : 14, duration),
    );
    const strip = h(
      "button.strip",
      { "aria-label": `Go to where ${called(person)} next appears` },
      drawing,
    );
    let turn = -1;
    strip.onclick = (event) => {
      if (!event.detail) {
        turn = (turn + 1) % rows.length;
        return onpick(rows[turn].start, rows[turn]);
      }
      const { left, top, width, height } = strip.getBoundingClientRect();
      const time = ((event.clientX - left) / width) * duration;
      const there = rows.filter((row) => row.start <= time && time <= row.end);
      const kind = event.clientY - top < height / 2 ? "face" : "voice";
      onpick(time, there.find((row) => row.kind === kind) ?? there[0]);
    };
    // A person may be confirmed elsewhere, and only suggested here.
    const doubted = rows.find((row) => row.status === "suggested");
    const who = h(
      "a.who",
      { href: personLink(person.id) },
      portrait(person),
      h("span", null, nameOf(person), badgeAmong(person, doubted ?? rows[0])),
    );
    return h("li.lane", null, who, strip);
  }

  const step = TICKS.find((each) => duration / each <= 6) ?? duration;
  const ticks = Array.from({ length: Math.ceil((duration * 0.93) / step) }, (_, index) => {
    const tick = h("span", null, clock(index * step));
    tick.style.left = `${((index * step) / duration) * 100}%`;
    return tick;
  });
  const key = (presence, words) => h(`span.key.${presence}`, null, words);
  const playhead = h(".playhead");
  const element = h(
    "section.lanes.panel",
    { "aria-label": "Who is seen and heard when" },
    file.kind === "video" &&
      h(
        "p.legend",
        null,
        key("seen", "Seen"),
        key("speaking", "Seen speaking"),
        key("heard", "Heard"),
      ),
    h(
      ".timeline",
      null,
      h(".ruler", { "aria-hidden": true }, ticks),
      h("ul", null, people.map(lane)),
      playhead,
    ),
  );
  return { element, showTime: (time) => playhead.style.setProperty("--at", time / duration) };
}
