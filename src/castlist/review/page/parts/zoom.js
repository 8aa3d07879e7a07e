// Which stretch of a recording the lanes show.

import { button, h } from "../dom.js";

const SHORTEST = 2;

/** `onchange` hears of each new stretch, which `memory` keeps. */
export function zooming(duration, memory, onchange) {
  const slider = h("input.pan", { type: "range", "aria-label": "Where the lanes start" });
  const closer = button("Zoom in", () => scale(1 / 2), { key: "+", kind: "quiet" });
  const wider = button("Zoom out", () => scale(2), { key: "-", kind: "quiet" });
  const clamp = (length) => Math.min(Math.max(length, SHORTEST), duration);

  function set(start, length) {
    zoom.length = length;
    zoom.start = Math.min(Math.max(start, 0), duration - length);
    memory.zoom = [zoom.start, length];
    closer.disabled = length <= SHORTEST;
    slider.hidden = wider.disabled = length === duration;
    Object.assign(slider, { max: duration - length, step: "any", value: zoom.start });
  }

  const move = (start, length = zoom.length) => onchange(set(start, length));
  const shows = (time) => zoom.share(time) >= 0 && zoom.share(time) <= 1;

  /** The time `around` stays where it is on the screen. */
  function scale(factor, around = shows(zoom.now) ? zoom.now : zoom.start + zoom.length / 2) {
    const length = clamp(zoom.length * factor);
    move(around - zoom.share(around) * length, length);
  }

  const zoom = {
    now: null,
    slider,
    buttons: h(".zoom", null, wider, closer),
    share: (time) => (time - zoom.start) / zoom.length,
    /** Turn the page when the playhead moves off it. */
    follow(time) {
      const moved = zoom.now !== null && time !== zoom.now;
      zoom.now = time;
      if (moved && !shows(time)) move(time - zoom.length / 10);
    },
    /** A pinch arrives as a wheel with Ctrl. */
    wheel(event, time) {
      const sideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
      if (!event.ctrlKey && (!sideways || slider.hidden)) return;
      event.preventDefault();
      if (event.ctrlKey) scale(2 ** (event.deltaY / 200), time);
      else move(zoom.start + (event.deltaX / event.currentTarget.clientWidth) * zoom.length);
    },
  };
  slider.oninput = () => move(slider.valueAsNumber);
  set(...(memory.zoom ?? [0, duration]));
  return zoom;
}
