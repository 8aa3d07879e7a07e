// The keyboard. A key clicks the button that shows it, and arrows move within a grid.

import { go, isBusy, whenShown } from "./app.js";
import { h } from "./dom.js";
import { inform } from "./parts/dialogs.js";

const ANYWHERE = {
  "/": ["Search", () => document.getElementById("search").focus()],
  p: ["People", () => go("#/people")],
  f: ["Files", () => go("#/files")],
  q: ["The review queue", () => go("#/review")],
  h: ["The history", () => go("#/history")],
  u: ["Undo", () => document.getElementById("undo").click()],
  "?": ["These shortcuts", showKeys],
};
const OTHERS = [
  ["← ↑ ↓ →", "Move among faces, or seek in a recording"],
  ["Space", "Select a face, or play and pause"],
  ["Shift + ← →", "Seek by a tenth of a second"],
  ["← ↑ ↓ → in a transcript", "Go to the next word or line"],
  ["Shift + click", "Select a run of faces"],
  ["Esc", "Close, or select nothing"],
];

/** These open a text box, so what follows them is text, and never a row of answers. */
const BEFORE_TEXT = ["e", "r", "m", "d", "w"];
const TYPING_PAUSE = 1000;
let ahead = null;
let strayUntil = 0;

export function showKeys() {
  const keys = Object.entries(ANYWHERE).map(([key, [words]]) => [key.toUpperCase(), words]);
  const rows = [...keys, ...OTHERS].map(([key, words]) => [
    h("dt", null, h("kbd", null, key)),
    h("dd", null, words),
  ]);
  inform(
    "Keyboard shortcuts",
    h("dl.keys", null, rows),
    h("p.muted", null, "Buttons show their own keys."),
  );
}

export function listenForKeys() {
  addEventListener("keydown", (event) => {
    const typing = event.target.matches("input:not([type=range]), select");
    if (event.defaultPrevented || document.querySelector("dialog[open]")) return;
    if (typing) return void (event.key === "Escape" && document.getElementById("view").focus());
    const command = event.ctrlKey || event.metaKey;
    if (event.altKey || (command && event.key !== "z")) return;
    const key = command ? "u" : event.key.toLowerCase().replace("=", "+");
    if (ahead || (!command && event.timeStamp < strayUntil)) return keepAsText(event);
    if (key.startsWith("arrow")) return move(event, key.slice(5));
    const target = buttonFor(key);
    if (BEFORE_TEXT.includes(key) && isBusy()) return typeAhead(key);
    if (!target && !Object.hasOwn(ANYWHERE, key)) {
      // A letter that means nothing here is the start of a word, whose other letters may.
      if (/^\p{L}$/u.test(key) && !isBusy()) strayUntil = event.timeStamp + TYPING_PAUSE;
      return;
    }
    event.preventDefault();
    // A key that is held down must not answer one question after another.
    if (event.repeat) return;
    if (!target) ANYWHERE[key][1]();
    else if (!isBusy()) press(target);
  });
}

/** A click follows a link only a moment later, in which the next key would reach the old view. */
const press = (target) => (target.hash ? go(target.hash) : target.click());

const buttonFor = (key) =>
  [...document.querySelectorAll("main [aria-keyshortcuts]")].find(
    (each) =>
      each.getAttribute("aria-keyshortcuts").toLowerCase() === key.replace("escape", "esc") &&
      !each.closest("[hidden]"),
  );

/** Enter is not kept: a name is saved only once its question has been on screen. */
function keepAsText(event) {
  if (event.key === "Escape") return void ([ahead, strayUntil] = [null, 0]);
  if (event.key.length > 1 && !["Backspace", "Enter"].includes(event.key)) return;
  event.preventDefault();
  if (!ahead) strayUntil = event.timeStamp + TYPING_PAUSE;
  else if (event.key === "Backspace") ahead.text = ahead.text.slice(0, -1);
  else if (event.key !== "Enter") ahead.text += event.key;
}

/** Press this key in the view that is on its way, and give its text box what was typed meanwhile. */
function typeAhead(key) {
  ahead = { text: "" };
  whenShown(() => {
    if (!ahead) return;
    const { text } = ahead;
    ahead = null;
    buttonFor(key)?.click();
    const input = document.querySelector("dialog[open] :is(input:not([type]), textarea):focus");
    if (!input) strayUntil = performance.now() + TYPING_PAUSE;
    else if (text) {
      input.value = text;
      input.dispatchEvent(new Event("input"));
    }
  });
}

function move(event, direction) {
  const onPage = event.target.id === "view" && ["left", "right"].includes(direction);
  const grid = onPage ? event.target.querySelector(".grid") : event.target.closest(".grid");
  if (!grid) return;
  event.preventDefault();
  const cells = [...grid.children].filter((cell) => !cell.hidden);
  const across = cells.filter((cell) => cell.offsetTop === cells[0].offsetTop).length;
  const from = cells.findIndex((cell) => cell.contains(event.target));
  const step = { left: -1, right: 1, up: -across, down: across }[direction];
  const to = onPage ? 0 : from + step;
  const leaves = step > 0 && to >= Math.ceil(cells.length / step) * step;
  const [before, after] = ["previous", "next"].map((side) =>
    grid.closest(".groups > *")?.[`${side}ElementSibling`]?.querySelector(".grid"),
  );
  const beyond = to < 0 ? before?.lastChild : leaves && after?.firstChild;
  (beyond || cells[Math.min(to, cells.length - 1)])?.querySelector("a, button").focus();
}
