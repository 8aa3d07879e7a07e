// Laying out the names on a picture, so that none covers another, a face, or the picture's edge.

const GAP = 7;

const overlap = (a, b) =>
  Math.max(0, Math.min(a.right, b.right) - Math.max(a.left, b.left)) *
  Math.max(0, Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top));

/** Under the face or over it, centred or flush with one side, and moved inside the picture. */
function places(face, { width, height }, whole) {
  const lefts = [face.left + (face.width - width) / 2, face.left, face.right - width];
  return lefts.flatMap((left) =>
    [face.bottom + GAP, face.top - GAP - height].map(
      (top) =>
        new DOMRect(
          Math.max(whole.left, Math.min(left, whole.right - width)),
          Math.max(whole.top, Math.min(top, whole.bottom - height)),
          width,
          height,
        ),
    ),
  );
}

/** A name with no free place is `crowded`, and shows only while its box is pointed at or chosen. */
export function layOutLabels(frame) {
  const whole = frame.getBoundingClientRect();
  const faces = new Map(
    [...frame.querySelectorAll("button.box")].map((box) => [box, box.getBoundingClientRect()]),
  );
  const isChosen = (label) => label.parentElement.ariaPressed === "true";
  const labels = [...frame.querySelectorAll(".label")].sort((a, b) => isChosen(b) - isChosen(a));
  const options = labels.map((label) =>
    places(faces.get(label.parentElement), label.getBoundingClientRect(), whole),
  );
  const taken = [];
  const spots = labels.map((label, index) => {
    const box = label.parentElement;
    const others = [...faces].filter(([each]) => each !== box).map(([, face]) => face);
    const free = options[index].find(
      (spot) =>
        !taken.some((each) => overlap(spot, each)) &&
        !others.some((face) => overlap(spot, face) > 0.1 * face.width * face.height),
    );
    const spot = free ?? options[index][0];
    if (free || isChosen(label)) taken.push(spot);
    const { left, top } = faces.get(box);
    return [spot.left - left - box.clientLeft, spot.top - top - box.clientTop, !free];
  });
  spots.forEach(([x, y, crowded], index) => {
    labels[index].parentElement.dataset.label = crowded ? "" : y < 0 ? "above" : "below";
    labels[index].style.translate = `${x}px ${y}px`;
    labels[index].classList.toggle("crowded", crowded);
  });
}

/** Lay them out again whenever the frame's size changes. */
export function keepLabelsApart(frame, signal) {
  const watcher = new ResizeObserver(() => layOutLabels(frame));
  watcher.observe(frame);
  signal.addEventListener("abort", () => watcher.disconnect());
}
