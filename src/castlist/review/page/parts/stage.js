// A picture with boxes on its faces, and the text that came with it.

import { address, request } from "../api.js";
import { fill, h } from "../dom.js";
import { capital, labelled, sourceInWords } from "../words.js";

/** Put an element on a box, given in fractions of the picture. */
export function place(element, [x, y, w, height]) {
  const part = (value) => `${value * 100}%`;
  Object.assign(element.style, {
    left: part(x),
    top: part(y),
    width: part(w),
    height: part(height),
  });
  return element;
}

export const fractions = (file, [x, y, w, height]) => [
  x / file.width,
  y / file.height,
  w / file.width,
  height / file.height,
];

export const boxLabel = (row) => row.name && h("bdi.label", null, labelled(row));

/** A frame of the picture's own shape, so that the boxes lie right before it has loaded. */
export function frame(file, ...children) {
  const element = h(".frame", null, children);
  element.style.setProperty("--shape", file.width / file.height);
  return element;
}

export const lost = (words) => h("p.lost", { role: "status" }, capital(words));

export function picture(file, time = 0) {
  if (file.trouble) return lost(file.trouble);
  const path = `files/${file.id}/picture`;
  const image = h("img", { src: address(path, { time }), alt: file.name, draggable: false });
  // An image is not told why it failed.
  image.onerror = () =>
    request(path, { time }).catch((error) => image.replaceWith(lost(error.message)));
  return image;
}

/** A text with these names marked wherever it has them. */
function marked(text, names) {
  if (!names.length) return text;
  const escaped = names.map((name) =>
    name.replace(/[^\p{L}\p{N} \-_]/gu, (c) => `\\u{${c.codePointAt(0).toString(16)}}`),
  );
  const pattern = new RegExp(`(${escaped.sort((a, b) => b.length - a.length).join("|")})`, "iu");
  return text.split(pattern).map((part, index) => (index % 2 ? h("mark", null, part) : part));
}

/** The texts that are about the whole file, by their source. */
export function captions(file) {
  const sources = Map.groupBy(
    file.texts.filter((text) => !text.span),
    (text) => text.source,
  );
  const list = h("dl.captions");
  fill(
    list,
    [...sources].map(([source, texts]) => [
      h("dt", null, sourceInWords(source)),
      h(
        "dd",
        { dir: "auto" },
        texts.map((each, index) => [index && " · ", marked(each.text, each.names)]),
      ),
    ]),
  );
  return sources.size ? list : null;
}
