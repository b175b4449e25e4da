// Lays the facts of one row out in lanes, in pixels, so that no bar or label covers another.

const PADDING = 8;
const THINNEST = 5;
const MARKER = 14;
const LONGEST_LABEL = 300;

/** Where a fact's bar goes, and its label: inside if it fits, or else on the side that has room. */
export function measure(fact, scale, width, textWidth) {
  const isPoint = fact.kind === "event";
  const least = isPoint ? MARKER : THINNEST;
  const x = scale.share(fact.start) * width - (isPoint ? MARKER / 2 : 0);
  const left = Math.max(0, Math.min(x, width - least));
  const right = Math.max(left + least, isPoint ? 0 : scale.share(fact.end) * width);
  const label = Math.min(textWidth, LONGEST_LABEL, width / 2) + 2 * PADDING;
  const box = { fact, left, right, label, from: left, to: right };
  if (label <= right - left) return { ...box, side: "inside" };
  if (right + label <= width && (isPoint || left < label))
    return { ...box, side: "after", to: right + label };
  // A bar's label goes before it, which leaves its end free to meet its successor.
  if (left >= label) return { ...box, side: "before", from: left - label };
  return { ...box, side: "inside" };
}

/** A lane for each box, like a list. */
export function stack(boxes) {
  return { placed: new Map(boxes.map((box, lane) => [box.fact.id, { ...box, lane }])), height: boxes.length };
}

/**
 * Gives boxes a `lane`, in the order given, and leaves out those for which `most` lanes have no room.
 * A fact shares its successor's lane where it can, or else takes one beyond it, so that their lines do not cross.
 */
export function pack(boxes, most) {
  const lanes = [];
  const placed = new Map();
  for (const box of boxes) {
    const isFree = (lane) => lane.every((other) => box.to <= other.from + 0.5 || other.to <= box.from + 0.5);
    const first = placed.get(box.fact.superseded_by)?.lane ?? 0;
    let lane = lanes.findIndex((each, n) => n >= first && isFree(each));
    if (lane < 0 && lanes.length === most) lane = lanes.findIndex(isFree);
    if (lane < 0 && lanes.length < most) lane = lanes.push([]) - 1;
    if (lane < 0) continue;
    lanes[lane].push(box);
    placed.set(box.fact.id, { ...box, lane });
  }
  // The newest were placed first. Turning the lanes over makes time run downwards.
  for (const box of placed.values()) box.lane = lanes.length - 1 - box.lane;
  return { placed, height: lanes.length };
}
