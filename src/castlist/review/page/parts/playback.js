// Playing a file by its own clock, whether the browser gets the original or short previews of it.

import { address, release, request } from "../api.js";
import { h } from "../dom.js";
import { clock } from "../words.js";

/** The player's `onchange` is called whenever the time or the state may have changed. */
export function playback(file, start, signal) {
  const media = h(file.kind, { preload: "auto", playsinline: "", "aria-label": file.name });
  const pictureEnd = file.pictureEnd ?? file.duration;
  if (file.kind === "video" && !file.trouble) {
    media.poster = address(`files/${file.id}/picture`, {
      time: Math.min(start, Math.max(pictureEnd - 0.5, 0)),
    });
  }
  const onchange = () => player.onchange?.();
  const previews = new Map();
  let previewing = !file.playable;
  let offset = 0;
  let loaded = null;
  let target = null;
  let wanted = false;
  let turn = 0;
  let failure = null;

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
    failure = null;
    onchange();
    if (file.trouble) return;
    const from = previewing ? Math.floor(target / file.previewSeconds) * file.previewSeconds : 0;
    if (loaded !== from) {
      const source = previewing ? await preview(from).catch((error) => error) : null;
      if (mine !== turn || signal.aborted) return;
      if (source instanceof Error) return fail(source.message);
      for (const kept of previews.keys()) if (kept !== from) previews.delete(kept);
      release(media.src);
      media.src = source ? URL.createObjectURL(source) : address(`files/${file.id}/original`);
      loaded = offset = from;
    }
    if (media.readyState) arrive();
    else media.onloadedmetadata = () => mine === turn && arrive();
  }

  function arrive() {
    if (file.kind === "video" && !media.videoWidth && !previewing) return fallBack();
    media.currentTime = target - offset;
    target = null;
    resume();
    onchange();
  }

  function fail(reason) {
    [failure, wanted, loaded] = [reason, false, null];
    media.pause();
    onchange();
  }

  /** This browser lacks a codec that others have. */
  function fallBack() {
    if (signal.aborted) return;
    if (previewing)
      return fail(`This browser cannot play the preview. ${media.error?.message ?? ""}`);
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
    [target, wanted] = [player.time(), false];
    previews.clear();
    release(media.src);
    media.removeAttribute("src");
    media.load();
  });

  const player = {
    media,
    seek,
    time: () => target ?? offset + media.currentTime,
    isPlaying: () => wanted,
    state: () =>
      !previewing || file.trouble || failure
        ? ""
        : target === null
          ? "Preview"
          : "Making a preview…",
    /** Why there is nothing to see, if there is not. */
    trouble() {
      const over = file.kind === "video" && player.time() > pictureEnd + 0.2;
      const ended = over ? `The picture ends at ${clock(pictureEnd)}. The sound goes on.` : null;
      return file.trouble ?? failure ?? ended;
    },
    toggle() {
      wanted = !wanted && !file.trouble;
      if (!wanted) media.pause();
      else if (failure) seek(player.time());
      else if (player.time() > file.duration - 0.25) seek(0);
      else resume();
      onchange();
    },
  };
  queueMicrotask(() => seek(start));
  return player;
}
