// Asking for a name, for a person, or for a yes. Each resolves to null if it is dismissed.

import { get } from "../api.js";
import { button, fill, h } from "../dom.js";
import { count } from "../words.js";
import { nameOf, portrait } from "./cards.js";

function open(title, build) {
  return new Promise((resolve) => {
    const dialog = h("dialog", { "aria-labelledby": "dialog-title" });
    const close = (answer = null) => {
      dialog.close();
      dialog.remove();
      resolve(answer);
    };
    dialog.oncancel = () => close();
    fill(dialog, h("h2", { id: "dialog-title" }, title), build(close));
    document.body.append(dialog);
    dialog.showModal();
  });
}

const footer = (close, ...buttons) =>
  h(
    ".actions.end",
    null,
    button("Cancel", () => close()),
    buttons,
  );

export const inform = (title, ...body) =>
  open(title, (close) => [
    body,
    h(
      ".actions.end",
      null,
      button("Close", () => close()),
    ),
  ]);

export const askYes = (title, body, yes, kind = "primary") =>
  open(title, (close) => [
    body,
    footer(
      close,
      button(yes, () => close(true), { kind }),
    ),
  ]);

/** A text box over the people whose names fit it. The arrows move from the box into the list. */
function finder(label, { value = "", first = Promise.resolve([]), without, onpick }) {
  const input = h("input", { value, autocomplete: "off", maxlength: 200, dir: "auto" });
  const list = h("ul.choices");
  const option = (person) =>
    h(
      "li",
      null,
      h(
        "button",
        { type: "button", onclick: () => onpick(person) },
        portrait(person),
        nameOf(person),
        h("span.muted", null, count(person.files, "file")),
      ),
    );
  const offer = (people) =>
    fill(
      list,
      people
        .filter((each) => each.id !== without)
        .slice(0, 5)
        .map(option),
    );
  let pause;
  input.onfocus = () => input.select();
  input.oninput = () => {
    clearTimeout(pause);
    pause = setTimeout(async () => {
      const name = input.value;
      const people = name.trim() ? (await get("search", { name })).people : await first;
      if (name === input.value) offer(people);
    }, 150);
  };
  first.then((people) => input.value === value && offer(people));
  const onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const stops = [input, ...list.querySelectorAll("button")];
    if (!step) return;
    event.preventDefault();
    stops[stops.indexOf(event.target) + step]?.focus();
  };
  return { input, element: h("div", { onkeydown }, h("label", null, label, input), list) };
}

/** With `optional`, an empty box gives the empty string. */
export const askName = (title, { value, optional = false } = {}) =>
  open(title, (close) => {
    const label = optional ? "Name, if you know it" : "Name";
    const { input, element } = finder(label, { value, onpick: (person) => close(person.name) });
    const save = () => (optional || input.value.trim() ? close(input.value.trim()) : input.focus());
    input.onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      save();
    };
    return [element, footer(close, button("Save", save, { kind: "primary" }))];
  });

export const askPerson = (title, first, without) =>
  open(title, (close) => [
    finder("Name or id", { first, without, onpick: close }).element,
    footer(close),
  ]);
