// Showing the view that the address asks for, and showing it again after each decision.

import { get, post } from "./api.js";
import { button, empty, fill, h } from "./dom.js";
import { stopVoice } from "./parts/voice.js";
import { count } from "./words.js";

const main = document.getElementById("view");
const notice = document.getElementById("labelling");
const undoButton = document.getElementById("undo");
let views = {};
let latest = 0;
let shownAt = null;
let leaving = new AbortController();
let deciding = false;
let decisions = 0;
let toastTimer;

/**
 * A view is `async ({ id, query, status, signal }) => ({ title, nodes, onshown })`.
 * No name goes in a title or an address, since the browser's history keeps those.
 */
export function start(known) {
  views = known;
  addEventListener("hashchange", show);
  addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    toast(event.reason.message, { failed: true });
  });
  undoButton.onclick = undo;
  setInterval(() => document.hidden || readStatus().catch(() => {}), 10_000);
  show();
}

/** Changes with each decision, so that a view can tell when what it has kept is out of date. */
export const revision = () => decisions;

export const isBusy = () => main.getAttribute("aria-busy") === "true";

export async function show() {
  const turn = ++latest;
  const [path, query] = location.hash.slice(2).split("?");
  const [name, id] = path.split("/");
  const view = Object.hasOwn(views, name) ? name : "people";
  const again = shownAt === location.hash;
  const staying = new AbortController();
  main.setAttribute("aria-busy", true);
  const asked = {
    id,
    query: new URLSearchParams(query),
    status: readStatus(),
    signal: staying.signal,
  };
  const { title, nodes, onshown } = await views[view](asked).catch(failure);
  if (turn !== latest) return staying.abort();
  leaving.abort();
  leaving = staying;
  shownAt = location.hash;
  stopVoice();
  document.title = `${title} · castlist`;
  for (const link of document.querySelectorAll("nav [data-view]")) {
    link.ariaCurrent = link.dataset.view === view ? "page" : null;
  }
  const typing = view === "search" && document.activeElement.id === "search";
  fill(main, nodes);
  if (!again) scrollTo(0, 0);
  onshown?.();
  if (!typing) main.focus({ preventScroll: true });
  main.setAttribute("aria-busy", false);
}

const failure = (error) => ({
  title: "Not found",
  nodes: [
    h("h1.unseen", null, "Nothing to show"),
    empty(
      "This cannot be shown",
      error.message,
      h("br"),
      h("a", { href: "#/people" }, "See everyone"),
    ),
  ],
});

export function go(hash, { replace = false } = {}) {
  history[replace || hash === location.hash ? "replaceState" : "pushState"](null, "", hash);
  return show();
}

async function readStatus() {
  const status = await get("status");
  undoButton.disabled = !status.undo;
  undoButton.title = status.undo ? `Take back: ${status.undo}` : "Nothing to undo";
  if (status.labelling) {
    fill(
      notice,
      `${count(status.labelling, "file")} scanned, and waiting to be linked. You can go on.`,
    );
    notice.hidden = false;
  } else if (!notice.hidden) {
    const refresh = () => show((notice.hidden = true));
    fill(notice, "Labelling has finished.", button("Show the new files", refresh));
  }
  return status;
}

export function toast(words, { failed = false, action } = {}) {
  const box = document.getElementById("toast");
  fill(box, h(failed ? ".toast.failed" : ".toast", null, h("span", null, words), action));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(box), failed ? 12_000 : 6000);
}

/**
 * Record a decision, say what it did, and show the result: at `then(outcome)`, or else here.
 * One is made at a time, so that a second press cannot answer a question not yet seen.
 */
export async function decide(action, body, said, then = () => location.hash) {
  if (deciding) return;
  deciding = true;
  main.setAttribute("aria-busy", true);
  try {
    const outcome = await post(action, body);
    decisions++;
    const others = outcome?.changed - outcome?.rows?.length;
    const reach =
      others > 0 && action !== "undo" ? ` ${count(others, "other")} changed with it.` : "";
    const undoable = outcome?.rows?.length && action !== "undo";
    const words = typeof said === "function" ? said(outcome) : said;
    toast(`${words}${reach}`, { action: undoable && button("Undo", undo) });
    await go(then(outcome), { replace: true });
    return outcome;
  } finally {
    deciding = false;
    main.setAttribute("aria-busy", false);
  }
}

/** Undoing can take away the person whose page this is, so follow the rows that it was about. */
export function undo() {
  const [, view, id] = location.hash.split(/[/?]/);
  const then = ({ people }) =>
    view === "person" && people.length && !people.includes(id)
      ? `#/person/${people[0]}`
      : location.hash;
  return decide("undo", {}, ({ action }) => `Took back “${action}”.`, then);
}
