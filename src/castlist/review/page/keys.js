// The keyboard. A key clicks the button that shows it, and arrows move within a grid.

import { go, isBusy } from "./app.js";
import { h } from "./dom.js";
import { inform } from "./parts/dialogs.js";

const ANYWHERE = {
  "/": ["Search", () => document.getElementById("search").focus()],
  p: ["People", () => go("#/people")],
  q: ["The review queue", () => go("#/review")],
  u: ["Undo", () => document.getElementById("undo").click()],
  "?": ["These shortcuts", showKeys],
};
const OTHERS = [
  ["← ↑ ↓ →", "Move among faces, or seek in a recording"],
  ["Space", "Select a face, or play and pause"],
  ["Shift + click", "Select a run of faces"],
  ["Esc", "Close, or select nothing"],
];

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
    const key = command ? "u" : event.key.toLowerCase();
    if (key.startsWith("arrow")) return move(event, key.slice(5));
    const target = [...document.querySelectorAll("main [aria-keyshortcuts]")].find(
      (each) =>
        each.getAttribute("aria-keyshortcuts").toLowerCase() === key.replace("escape", "esc") &&
        !each.closest("[hidden]"),
    );
    if (!target && !Object.hasOwn(ANYWHERE, key)) return;
    event.preventDefault();
    // A key that is held down must not answer one question after another.
    if (event.repeat) return;
    if (!target) ANYWHERE[key][1]();
    else if (!isBusy()) target.click();
  });
}

function move(event, direction) {
  const onPage = event.target.id === "view" && ["left", "right"].includes(direction);
  const grid = onPage ? event.target.querySelector(".grid") : event.target.closest(".grid");
  if (!grid) return;
  event.preventDefault();
  const cells = [...grid.children];
  const across = cells.filter((cell) => cell.offsetTop === cells[0].offsetTop).length;
  const from = cells.findIndex((cell) => cell.contains(event.target));
  const step = { left: -1, right: 1, up: -across, down: across }[direction];
  cells[onPage ? 0 : Math.min(from + step, cells.length - 1)]?.querySelector("a, button").focus();
}
