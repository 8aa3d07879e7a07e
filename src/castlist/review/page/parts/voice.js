// Play buttons for turns. One voice plays at a time.

import { release, request } from "../api.js";
import { fill, h, icon } from "../dom.js";

const audio = new Audio();
let playing = null;

export function stopVoice() {
  audio.pause();
  if (!playing) return;
  release(audio.src);
  playing.ariaPressed = false;
  fill(playing, icon("play"));
  playing = null;
}

audio.onended = stopVoice;

export function playButton(turn, label) {
  const element = h(
    "button.play",
    { "aria-label": label, title: label, "aria-pressed": false },
    icon("play"),
  );
  element.onclick = async () => {
    const stopping = playing === element;
    stopVoice();
    if (stopping) return;
    playing = element;
    element.ariaPressed = true;
    fill(element, icon("stop"));
    try {
      const sound = await (await request(`rows/${turn}/sound`)).blob();
      if (playing !== element) return;
      audio.src = URL.createObjectURL(sound);
      await audio.play();
    } catch (error) {
      if (error.name === "AbortError") return;
      stopVoice();
      throw error;
    }
  };
  return element;
}

/** Give the key L to this play button. The style sheet shows which one has it. */
export function listenTo(element) {
  document.querySelector("main .play[aria-keyshortcuts]")?.removeAttribute("aria-keyshortcuts");
  element?.setAttribute("aria-keyshortcuts", "L");
}
