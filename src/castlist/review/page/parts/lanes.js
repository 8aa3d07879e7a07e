// A lane for each person: when they are seen, heard, and seen speaking.

import { fill, h, svg } from "../dom.js";
import { called, clock } from "../words.js";
import { badgeAmong, nameOf, personLink, portrait } from "./cards.js";
import { zooming } from "./zoom.js";

const TICKS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 18000, 36000, 72000];
const WIDTH = 800;
const seconds = (rows) => rows.reduce((sum, row) => sum + row.end - row.start, 0);
const spanOf = (row) => [row.start, row.end];

/** All of one kind of bar as one path, since a long recording has thousands. */
function bars(look, spans, top, zoom) {
  const outline = spans
    .map((span) => span.map((time) => zoom.share(time) * WIDTH))
    .filter(([left, right]) => right > 0 && left < WIDTH)
    .map(([left, right]) => [Math.max(left, 0), Math.min(right, WIDTH)])
    // The gap shows where one turn ends and the next begins.
    .map(([left, right]) => `M${left} ${top}h${Math.max(right - left - 1, 1)}v12H${left}z`);
  return svg("path", { class: look, d: outline.join("") });
}

function ticks({ start, length, share }) {
  const step = TICKS.find((each) => length / each <= 6) ?? length;
  const found = [];
  for (let time = Math.ceil(start / step) * step; share(time) < 0.93; time += step) {
    found.push(h("span", null, clock(time)));
    found.at(-1).style.left = `${share(time) * 100}%`;
  }
  return found;
}

/** Those with most time first. After a decision, each stays where they or their rows were. */
function inOrder(people, byPerson, memory) {
  const before = memory.lanes ?? new Map();
  const place = ({ id }) => before.get(id) ?? before.get(byPerson.get(id)[0].id) ?? before.size;
  const time = ({ id }) => seconds(byPerson.get(id));
  const sorted = people.toSorted((a, b) => place(a) - place(b) || time(b) - time(a));
  const own = ({ id }) => [id, ...byPerson.get(id).map((row) => row.id)];
  memory.lanes = new Map(sorted.flatMap((each, index) => own(each).map((id) => [id, index])));
  return sorted;
}

/** `onpick(time, row)` has the row that was clicked, if any. `memory` keeps the zoom and the order. */
export function lanes(file, memory, onpick) {
  const byPerson = Map.groupBy(file.rows, (row) => row.person);
  const people = inOrder(file.people, byPerson, memory);
  const tops = { face: 6, voice: file.kind === "video" ? 22 : 14 };
  const drawings = new Map();
  const [ruler, playhead] = [h(".ruler", { "aria-hidden": true }), h(".playhead")];
  const zoom = zooming(file.duration, memory, draw);
  let picked = null;

  function draw() {
    for (const [rows, drawing] of drawings) {
      const named = file.people.find(({ id }) => id === rows[0].person).name;
      const spans = (kind, doubtful = false) =>
        rows
          .filter((row) => row.kind === kind && doubtful === Boolean(named && !row.name))
          .map(spanOf);
      const speaks = rows.flatMap((row) => row.speaks);
      fill(
        drawing,
        bars("seen", spans("face"), tops.face, zoom),
        bars("seen doubtful", spans("face", true), tops.face, zoom),
        bars("heard doubtful", spans("voice", true), tops.voice, zoom),
        bars("speaking", speaks, tops.face, zoom),
        bars("heard", spans("voice"), tops.voice, zoom),
        rows.includes(picked) && bars("picked", [spanOf(picked)], tops[picked.kind], zoom),
      );
    }
    fill(ruler, ticks(zoom));
    placePlayhead();
  }

  function placePlayhead() {
    const at = zoom.share(zoom.now);
    playhead.hidden = at < 0 || at > 1;
    playhead.style.setProperty("--at", at);
  }

  function lane(person) {
    const rows = byPerson.get(person.id);
    const shape = { viewBox: `0 0 ${WIDTH} 40`, preserveAspectRatio: "none", "aria-hidden": true };
    drawings.set(rows, svg("svg", shape));
    const strip = h(
      "button.strip",
      { "aria-label": `Go to where ${called(person)} next appears` },
      drawings.get(rows),
    );
    const timeAt = ({ clientX }) => {
      const { left, width } = strip.getBoundingClientRect();
      return zoom.start + ((clientX - left) / width) * zoom.length;
    };
    strip.onclick = (event) => {
      if (!event.detail) {
        const next = rows[(rows.indexOf(picked) + 1) % rows.length];
        return onpick(next.start, next);
      }
      const { top, height } = strip.getBoundingClientRect();
      const time = timeAt(event);
      const there = rows.filter((row) => row.start <= time && time <= row.end);
      const kind = event.clientY - top < height / 2 ? "face" : "voice";
      onpick(time, there.find((row) => row.kind === kind) ?? there[0]);
    };
    strip.onwheel = (event) => zoom.wheel(event, timeAt(event));
    // A person may be confirmed elsewhere, and only suggested here.
    const doubted = rows.find((row) => row.status === "suggested") ?? rows.find((row) => !row.name);
    const who = h(
      "a.who",
      { href: personLink(person.id) },
      portrait(person),
      h("span", null, nameOf(person), badgeAmong(person, doubted ?? rows[0])),
    );
    return h("li.lane", null, who, strip);
  }

  const key = (presence, words) => h(`span.key.${presence}`, null, words);
  const keys = [key("seen", "Seen"), key("speaking", "Seen speaking"), key("heard", "Heard")];
  const element = h(
    "section.lanes.panel",
    { "aria-label": "Who is seen and heard when" },
    h(".legend", null, file.kind === "video" && keys, zoom.buttons),
    h(".timeline", null, ruler, h("ul", null, people.map(lane)), playhead),
    zoom.slider,
  );
  return {
    element,
    mark: (row) => draw((picked = row)),
    showTime: (time) => placePlayhead(zoom.follow(time)),
  };
}
