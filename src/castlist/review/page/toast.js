// The message that says what a decision did, or why something failed.

import { fill, h } from "./dom.js";
import { count } from "./words.js";

const MOST_OTHERS = 3;
const box = document.getElementById("toast");
let timer;

/** It stays while it is pointed at or has the focus. */
function fade(delay) {
  clearTimeout(timer);
  timer = setTimeout(() => (box.matches(":hover, :focus-within") ? fade(1000) : fill(box)), delay);
}

export function toast(words, { failed = false, others = [], action } = {}) {
  const text = h("div", null, h("p", null, words), whoElse(others));
  fill(box, h(failed ? ".toast.failed" : ".toast", null, text, action));
  fade(failed || others.length ? 12_000 : 6000);
}

function whoElse(others) {
  const change = ({ person, name, was, rows }) =>
    h(
      "li",
      null,
      h("a", { href: `#/person/${person}` }, count(rows, "other appearance")),
      name ? [rows === 1 ? " is" : " are", " now suggested as "] : " lost the name ",
      h("bdi", null, name ?? was),
      name && was && [", not ", h("bdi", null, was)],
      ".",
    );
  const rest = others.slice(MOST_OTHERS).reduce((sum, { rows }) => sum + rows, 0);
  return h(
    "ul",
    null,
    others.slice(0, MOST_OTHERS).map(change),
    rest && h("li", null, `${count(rest, "more appearance")} changed name.`),
  );
}
