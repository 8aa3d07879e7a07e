// A video or a recording, with boxes on its faces and a lane for each person.

import { fill, h, icon } from "../dom.js";
import { movingBoxes } from "../parts/boxes.js";
import { nameOf, portrait } from "../parts/cards.js";
import { lanes } from "../parts/lanes.js";
import { playback } from "../parts/playback.js";
import { frame, picture } from "../parts/stage.js";
import { clock } from "../words.js";

const JUMP = 5;

export function player(file, first, start, describe, signal) {
  let chosen = null;
  let frameRequest;
  const choose = (row) => {
    chosen = row;
    describe(row, () => playing.time());
  };
  const playing = playback(file, start, signal, update);
  const timeline = lanes(file, (time, row) => {
    if (row) choose(row);
    playing.seek(time);
  });
  const boxes = movingBoxes(file, (row) => update(choose(row)), update);
  const toggle = h("button.play", { onclick: playing.toggle });
  const slider = h("input", {
    type: "range",
    min: 0,
    max: file.duration,
    step: "any",
    "aria-label": "Time",
  });
  const [time, state, heard, said] = [
    h("span.time"),
    h("span.muted"),
    h(".heard-now"),
    h("p.said", { dir: "auto" }),
  ];
  const cues = file.texts.filter((text) => text.source === "subtitle");
  slider.oninput = () => playing.seek(slider.valueAsNumber);

  /** Rebuilding an element at every frame would swallow clicks on it. */
  function keep(element, key, build) {
    if (element.dataset.shows === String(key)) return;
    element.dataset.shows = key;
    fill(element, build());
  }

  function update() {
    const now = playing.time();
    const voices = file.rows.filter(
      (row) => row.kind === "voice" && row.start <= now && now < row.end,
    );
    const speaker = (row) =>
      h(
        "span.who",
        null,
        portrait(file.people.find((each) => each.id === row.person)),
        nameOf(row),
      );
    slider.value = now;
    slider.ariaValueText = clock(now);
    toggle.ariaLabel = playing.isPlaying() ? "Pause" : "Play";
    keep(toggle, toggle.ariaLabel, () => icon(toggle.ariaLabel.toLowerCase()));
    keep(
      heard,
      voices.map((row) => row.id),
      () => (voices.length ? voices.map(speaker) : icon("voice")),
    );
    time.textContent = `${clock(now)} / ${clock(file.duration)}`;
    state.textContent = playing.state();
    said.textContent = cues
      .filter(({ span }) => span[0] <= now && now < span[1])
      .map((cue) => cue.text)
      .join(" ");
    timeline.showTime(now);
    if (file.kind === "video") boxes.showTime(now, chosen);
    cancelAnimationFrame(frameRequest);
    if (playing.isPlaying()) frameRequest = requestAnimationFrame(update);
  }

  const onkey = (event) => {
    const jump = { ArrowLeft: -JUMP, ArrowRight: JUMP }[event.key];
    const elsewhere = !event.target.closest("main") || event.altKey || event.metaKey;
    if (elsewhere || !(jump || (event.key === " " && !event.target.matches("button")))) return;
    event.preventDefault();
    if (jump) playing.seek(playing.time() + jump);
    else playing.toggle();
  };
  document.addEventListener("keydown", onkey, { signal });
  playing.media.onclick = playing.toggle;
  choose(first);

  const shown = file.missing ? picture(file) : playing.media;
  const stage =
    file.kind === "video"
      ? h(".stage.moving", null, frame(file, shown, boxes.element))
      : h(".stage.sound", null, shown, !file.missing && heard);
  return {
    stage: [
      stage,
      h(".controls", null, toggle, time, slider, state),
      cues.length && said,
      file.rows.length && timeline.element,
    ],
  };
}
