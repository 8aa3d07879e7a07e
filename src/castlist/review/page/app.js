// Showing the view that the address asks for, and showing it again after each decision.

import { get, post } from "./api.js";
import { button, empty, fill, h } from "./dom.js";
import { stopVoice } from "./parts/voice.js";
import { toast } from "./toast.js";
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
  undoButton.title = status.undo ? `Take back: ${status.undo.words}` : "Nothing to undo";
  undoButton.onclick = () => isBusy() || undo(status.undo.number, status.undo.words);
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

/** Keys answer nothing while a dialog waits for what it will show. */
export async function whileBusy(coming) {
  main.setAttribute("aria-busy", true);
  try {
    return await coming;
  } finally {
    settle();
  }
}

/**
 * Record a decision, say what it did, and show the result: at `then(outcome)`, or else here.
 * One is made at a time, so that a second press cannot answer a question not yet seen.
 */
export async function decide(action, body, said, then) {
  if (deciding) return;
  deciding = true;
  const from = location.hash;
  try {
    return await whileBusy(record());
  } finally {
    deciding = false;
  }

  async function record() {
    let outcome;
    try {
      outcome = await post(action, body);
    } catch (error) {
      if (!error.stale) throw error;
      toast("This had changed since it was shown, so nothing was done. Here it is afresh.", {
        failed: true,
      });
      return show();
    }
    const words = typeof said === "function" ? said(outcome) : said;
    const undoable = outcome?.number && action !== "undo";
    toast(words, {
      others: outcome?.others,
      action: undoable && button("Undo", () => undo(outcome.number, words)),
    });
    const next = location.hash === from && (await then?.(outcome));
    await go(next || location.hash, { replace: true });
    return outcome;
  }
}

/** Undoing can take away the person whose page this is, so follow the rows that it was about. */
export function undo(number, words) {
  const [, view, id] = location.hash.split(/[/?]/);
  const then = async ({ people }) => {
    if (view !== "person" || people.includes(id)) return null;
    const gone = await get(`people/${id}`).then(
      () => false,
      () => true,
    );
    return gone && (people.length ? `#/person/${people[0]}` : "#/people");
  };
  return decide("undo", { number }, ["Took back: ", words], then);
}
