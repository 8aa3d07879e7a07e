// Dialogs, and their parts. Each resolves to null if it is dismissed.

import { get } from "../api.js";
import { button, fill, h } from "../dom.js";
import { summary } from "./cards.js";

/** `build(close)` gives the body. Enter anywhere but on a button presses the primary button. */
export function open(title, build) {
  return new Promise((resolve) => {
    const dialog = h("dialog", { "aria-labelledby": "dialog-title" });
    const close = (answer = null) => {
      dialog.close();
      dialog.remove();
      resolve(answer);
    };
    dialog.oncancel = () => close();
    dialog.onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      // An Enter that is held down must not answer the next dialog too.
      if (!event.repeat && event.target.matches("button, a, textarea")) return;
      event.preventDefault();
      if (!event.repeat) dialog.querySelector("button.primary")?.click();
    };
    fill(dialog, h("h2", { id: "dialog-title" }, title), build(close));
    document.body.append(dialog);
    dialog.showModal();
    dialog.querySelector("[autofocus]")?.focus();
  });
}

export const footer = (close, ...buttons) =>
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

/** Enter says yes, unless that is dangerous. */
export const askYes = (title, body, yes, kind = "primary") =>
  open(title, (close) => {
    const agree = button(yes, () => close(true), { kind });
    agree.autofocus = kind === "primary";
    return [body, footer(close, agree)];
  });

/** One of some `[value, ...words]`, at first the first. A single one needs no choosing. */
export function radios(legend, options) {
  const inputs = options.map(() => h("input", { type: "radio", name: legend }));
  const option = ([, ...words], index) => h("label.option", null, inputs[index], words);
  inputs[0].checked = true;
  return {
    element:
      options.length > 1 && h("fieldset", null, h("legend", null, legend), options.map(option)),
    first: inputs[0],
    value: () => options[inputs.findIndex((input) => input.checked)][0],
  };
}

/** Resolves to the value of one of some `[value, ...words]`. */
export const askWhich = (title, body, legend, options, yes) =>
  open(title, (close) => {
    const { element, first, value } = radios(legend, options);
    const agree = button(yes, () => close(value()), { kind: "primary" });
    (element ? first : agree).autofocus = true;
    return [body, element, footer(close, agree)];
  });

/**
 * A text box over the people whose names fit it, or else over those that `first` resolves to.
 * The arrows move from the box into the list.
 */
export function finder(label, { value = "", first = [], without, onpick }) {
  const input = h("input", {
    value,
    autocomplete: "off",
    maxlength: 200,
    dir: "auto",
    autofocus: "",
  });
  const list = h("ul.choices");
  const option = (person) =>
    h(
      "li",
      null,
      h("button.who", { type: "button", onclick: () => onpick(person) }, summary(person)),
    );
  let pause;

  /** Resolves to those who fit the text, unless it has changed meanwhile. */
  async function look() {
    clearTimeout(pause);
    const name = input.value;
    const typed = name.trim() && name !== value;
    const found = typed ? (await get("search", { name })).people : await first;
    if (name !== input.value) return [];
    const people = found.filter((each) => each.id !== without).slice(0, 5);
    fill(list, people.map(option));
    return people;
  }

  input.setSelectionRange(0, value.length);
  input.oninput = () => {
    clearTimeout(pause);
    pause = setTimeout(look, 150);
  };
  look();
  const onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const stops = [input, ...list.querySelectorAll("button")];
    if (!step) return;
    event.preventDefault();
    stops[stops.indexOf(event.target) + step]?.focus();
  };
  return { input, look, element: h("div", { onkeydown }, h("label", null, label, input), list) };
}
