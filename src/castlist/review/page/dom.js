// Building the page from nodes. A string becomes a text node, so no name is ever markup.

const SVG = "http://www.w3.org/2000/svg";

const present = (children) =>
  children.flat(Infinity).filter((child) => child instanceof Node || (child && child !== true));

/** An element such as `h("a.card", { href }, "text")`. Children that are falsy are left out. */
export function h(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  if (classes.length) element.className = classes.join(" ");
  for (const [key, value] of Object.entries(properties ?? {})) {
    if (key.startsWith("on")) element[key] = value;
    else if (value !== null && value !== undefined) element.setAttribute(key, value);
  }
  element.append(...present(children));
  return element;
}

export const fill = (element, ...children) => element.replaceChildren(...present(children));

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS(SVG, tag);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
}

export const icon = (name) =>
  svg("svg", { class: "icon", "aria-hidden": true }, svg("use", { href: `icons.svg#${name}` }));

/** A button. Pressing its `key` clicks it, and the button shows that key. */
export function button(label, onclick, { key, kind, symbol } = {}) {
  return h(
    kind ? `button.${kind}` : "button",
    { type: "button", onclick, "aria-keyshortcuts": key },
    symbol && icon(symbol),
    h("span", null, label),
    key && h("kbd", { "aria-hidden": true }, key),
  );
}

export const empty = (title, ...words) =>
  h(".empty", null, h("h2", null, title), h("p", null, words));

/**
 * A list that grows by a page when its button is scrolled near. `load({ offset, count })` gives
 * `{ items, more }`, and `memory.loaded` lets the next showing be as long as this one.
 */
export async function pages(load, memory) {
  const first = await load(memory.loaded ? { count: memory.loaded } : {});
  let size = first.items.length;
  let coming = Promise.resolve();
  const watcher = new IntersectionObserver(
    (entries) => entries.at(-1).isIntersecting && extend({}),
    { rootMargin: "300px" },
  );
  const more = button("Show more", () => extend({}), { kind: "more" });
  const offer = (page) => {
    more.hidden = !page.more;
    watcher.disconnect();
    if (page.more) watcher.observe(more);
  };
  const next = async (query) => {
    if (more.hidden) return;
    const page = await load({ ...query, offset: size });
    memory.loaded = size += page.items.length;
    list.onmore(page.items);
    offer(page);
  };
  const extend = (query) => (coming = coming.catch(() => {}).then(() => next(query)));
  const list = { items: first.items, more, onmore: null, loadAll: () => extend({ count: 1e9 }) };
  offer(first);
  return list;
}
