// Showing the view that the address asks for, and showing it again after each decision.

import { get, post } from "./api.js";
import { button, empty, fill, h } from "./dom.js";
import { stopVoice } from "./parts/voice.js";
import { count } from "./words.js";

const main = document.getElementById("view");
const memories = new Map();
const notice = document.getElementById("labelling");
const undoButton = document.getElementById("undo");
let views = {};
let latest = 0;
let visit = null;
let leaving = new AbortController();
let deciding = false;
let toastTimer;

/**
 * A view is `async ({ id, query, status, signal, visit }) => ({ title, nodes, onshown, waiting })`.
 * `signal` ends with this showing. `visit` lasts through decisions: it has a `key`, a `signal`, and
 * a `memory` that is also there after Back. A `waiting` view is shown again when the scan is done.
 * No name goes in a title or an address, since the browser's history keeps those.
 */
export function start(known) {
  views = known;
  history.scrollRestoration = "manual";
  addEventListener("hashchange", show);
  addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    toast(event.reason.message, { failed: true });
  });
  undoButton.onclick = undo;
  const check = () => document.hidden || poll().catch(() => {});
  document.addEventListener("visibilitychange", check);
  setInterval(check, 5000);
  show();
}

export const isBusy = () => main.getAttribute("aria-busy") === "true";

/** Calls back once the view that is on its way has been shown. */
export const whenShown = (callback) => main.addEventListener("shown", callback, { once: true });

function settle() {
  main.setAttribute("aria-busy", false);
  main.dispatchEvent(new Event("shown"));
}

/** One for each entry of the browser's history. */
function currentVisit() {
  if (!history.state) history.replaceState(crypto.randomUUID(), "");
  const key = history.state;
  if (visit?.key === key) return visit;
  if (!memories.has(key)) memories.set(key, {});
  const ending = new AbortController();
  return { key, memory: memories.get(key), signal: ending.signal, end: () => ending.abort() };
}

export async function show() {
  const turn = ++latest;
  const [path, query] = location.hash.slice(2).split("?");
  const [name, id] = path.split("/");
  const view = Object.hasOwn(views, name) ? name : "people";
  const coming = currentVisit();
  const staying = new AbortController();
  main.setAttribute("aria-busy", true);
  const asked = {
    id,
    query: new URLSearchParams(query),
    status: readStatus(),
    signal: staying.signal,
    visit: coming,
  };
  const { title, nodes, onshown, waiting } = await views[view](asked).catch(failure);
  if (turn !== latest) {
    if (coming !== visit) coming.end();
    return staying.abort();
  }
  if (visit) visit.memory.scroll = scrollY;
  if (coming !== visit) visit?.end();
  visit = Object.assign(coming, { waiting });
  leaving.abort();
  leaving = staying;
  stopVoice();
  document.title = `${title} · castlist`;
  for (const link of document.querySelectorAll("nav [data-view]")) {
    link.ariaCurrent = link.dataset.view === view ? "page" : null;
  }
  const typing = view === "search" && document.activeElement.id === "search";
  fill(main, nodes);
  scrollTo(0, visit.memory.scroll ?? 0);
  onshown?.();
  if (!typing) main.focus({ preventScroll: true });
  settle();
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
  if (hash !== location.hash) history[replace ? "replaceState" : "pushState"](null, "", hash);
  return show();
}

async function poll() {
  const { labelling, empty } = await readStatus();
  if (!visit?.waiting || labelling || empty || isBusy()) return;
  notice.hidden = true;
  await show();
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
export async function decide(action, body, said, then) {
  if (deciding) return;
  deciding = true;
  main.setAttribute("aria-busy", true);
  try {
    const outcome = await post(action, body);
    const others = outcome?.changed - outcome?.rows?.length;
    const reach =
      others > 0 && action !== "undo" ? ` ${count(others, "other")} changed with it.` : "";
    const undoable = outcome?.rows?.length && action !== "undo";
    const words = typeof said === "function" ? said(outcome) : said;
    toast(`${words}${reach}`, { action: undoable && button("Undo", undo) });
    await go(then?.(outcome) ?? location.hash, { replace: true });
    return outcome;
  } finally {
    deciding = false;
    settle();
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
