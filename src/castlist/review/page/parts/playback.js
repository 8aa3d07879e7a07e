// Playing a file by its own clock, whether the browser gets the original or short previews of it.

import { address, request } from "../api.js";
import { h } from "../dom.js";

/** `onchange` is called whenever the time or the state may have changed. */
export function playback(file, start, signal, onchange) {
  const media = h(file.kind, { preload: "auto", playsinline: "", "aria-label": file.name });
  if (file.kind === "video" && !file.missing) {
    media.poster = address(`files/${file.id}/picture`, {
      time: Math.min(start, Math.max(file.duration - 0.5, 0)),
    });
  }
  const previews = new Map();
  let previewing = !file.playable;
  let offset = 0;
  let loaded = null;
  let target = null;
  let wanted = false;
  let turn = 0;

  const resume = () => wanted && media.play().catch(() => {});

  /** Only the preview in play and the next are kept, and only in memory. */
  function preview(from) {
    if (!previews.has(from)) {
      const coming = request(`files/${file.id}/preview`, { start: from }).then((answer) =>
        answer.blob(),
      );
      coming.catch(() => previews.delete(from));
      previews.set(from, coming);
    }
    return previews.get(from);
  }

  async function seek(time) {
    const mine = ++turn;
    target = Math.min(Math.max(time, 0), file.duration - 0.01);
    onchange();
    if (file.missing) return;
    const from = previewing ? Math.floor(target / file.previewSeconds) * file.previewSeconds : 0;
    if (loaded !== from) {
      const source = previewing ? await preview(from) : null;
      if (mine !== turn || signal.aborted) return;
      for (const kept of previews.keys()) if (kept !== from) previews.delete(kept);
      URL.revokeObjectURL(media.src);
      media.src = source ? URL.createObjectURL(source) : address(`files/${file.id}/original`);
      loaded = offset = from;
    }
    if (media.readyState) arrive();
    else media.onloadedmetadata = () => mine === turn && arrive();
  }

  function arrive() {
    if (file.kind === "video" && !media.videoWidth) return fallBack();
    media.currentTime = target - offset;
    target = null;
    resume();
    onchange();
  }

  /** This browser lacks a codec that others have. */
  function fallBack() {
    if (previewing || signal.aborted) return;
    const time = player.time();
    [previewing, loaded] = [true, null];
    seek(time);
  }

  const next = () => offset + file.previewSeconds;
  const continues = () => previewing && next() < file.duration - 0.2;
  media.onerror = fallBack;
  media.onloadeddata = () => media.removeAttribute("poster");
  media.onplaying = () => void (continues() && preview(next()));
  media.onended = () => (wanted && continues() ? seek(next()) : onchange((wanted = false)));
  media.ontimeupdate = media.onseeked = onchange;
  signal.addEventListener("abort", () => {
    wanted = false;
    URL.revokeObjectURL(media.src);
    media.removeAttribute("src");
    media.load();
  });

  const player = {
    media,
    seek,
    time: () => target ?? offset + media.currentTime,
    isPlaying: () => wanted,
    state: () =>
      !previewing || file.missing ? "" : target === null ? "Preview" : "Making a preview…",
    toggle() {
      wanted = !wanted && !file.missing;
      if (!wanted) media.pause();
      else if (player.time() > file.duration - 0.25) seek(0);
      else resume();
      onchange();
    },
  };
  queueMicrotask(() => seek(start));
  return player;
}
