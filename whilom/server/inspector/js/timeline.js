// Each fact as a bar, in a row for its predicate, under its subject.

import { axisTicks } from "./as-of.js";
import { byId, count, empty, h, number, paged, percent, refill, shorten } from "./dom.js";
import { drawn, paint, period, statusOf, words } from "./facts.js";
import { filtered, watchFiltered } from "./filters.js";
import { rove } from "./keyboard.js";
import { measure, pack, stack } from "./lanes.js";
import { scaleFor } from "./scale.js";
import { moment, state, update } from "./state.js";

const LANE = 26;
const ROWS_A_PAGE = 40;
const FACTS_A_PAGE = 100;
/** Up to this many facts are all drawn. With more, a row gets `LANES` lanes and a button for the rest. */
const FEW = 150;
const LANES = 3;
const SLIDER_PAUSE = 150;

const section = byId("timeline");
const ruler = new OffscreenCanvas(1, 1).getContext("2d");
let page = 0;
let scale;
let timer;

const newestFirst = (facts) => facts.toReversed();

/** A fact that lies off the scale is drawn at its edge, so its label says when it was. */
function labelOf(fact) {
  const isOff = (fact.kind === "event" ? fact.start : fact.end) < scale.start || fact.start > scale.end;
  return shorten(fact.object || words(fact.predicate), 80) + (isOff ? ` (${period(fact)})` : "");
}

/** The subjects with most facts come first, and within each the rows in which something was replaced. */
function rowsOf(facts) {
  const subjects = [...Map.groupBy(facts, (fact) => fact.subject)].sort((a, b) => b[1].length - a[1].length);
  const rank = (row) =>
    row.facts.some((fact) => fact.superseded_by) ? 0 : row.facts[0].kind === "event" ? 2 : 1;
  return subjects.flatMap(([subject, own]) =>
    [...Map.groupBy(own, (fact) => fact.predicate)]
      .map(([predicate, each]) => ({ subject, predicate, facts: each, total: own.length }))
      .sort((a, b) => rank(a) - rank(b) || a.predicate.localeCompare(b.predicate)),
  );
}

function bar({ fact, left, right, label, side, lane }) {
  const vars = {
    left: `${left}px`,
    width: `${right - left}px`,
    top: `${lane * LANE}px`,
    label: `${label}px`,
  };
  return h(
    `button.bar.${side}`,
    {
      ...drawn(fact),
      vars,
      "data-point": fact.kind === "event",
      "data-earlier": fact.start < scale.start,
      "data-later": fact.end > scale.end,
      "data-replaced": Boolean(fact.superseded_by),
    },
    h("bdi", null, labelOf(fact)),
  );
}

/** A line from the end of each closed fact to a successor that is not right beside it. */
function successions(placed) {
  const middle = (box) => box.lane * LANE + LANE / 2;
  const lines = [...placed.values()].map((box) => {
    const next = placed.get(box.fact.superseded_by);
    if (!next || (next.lane === box.lane && next.left - box.right < 2)) return "";
    return `M${box.right - 1} ${middle(box)}H${next.left + 3}V${middle(next)}`;
  });
  return h("svg", { "aria-hidden": "true" }, h("path", { d: lines.join("") }));
}

/** If not all fit, the selected fact comes first, then those that hold, then the nearest in time. */
function layOut(facts, width, lanes) {
  const box = (fact) => measure(fact, scale, width, ruler.measureText(labelOf(fact)).width + 2);
  if (state.row) return stack(facts.map(box));
  if (facts.length <= FEW) {
    const whole = pack(newestFirst(facts).map(box), lanes);
    if (whole.placed.size === facts.length) return whole;
  }
  const time = moment();
  const rank = (fact) => (fact.id === state.fact ? 0 : statusOf(fact, time) === "holds" ? 1 : 2);
  const order = facts.toSorted(
    (a, b) => rank(a) - rank(b) || Math.abs(a.start - time) - Math.abs(b.start - time),
  );
  return pack(order.slice(0, FACTS_A_PAGE).map(box), lanes);
}

/** A tick where each fact that found no room begins, so that a crowded row does not look empty. */
function rug(hidden, width, y) {
  const places = new Set(hidden.map((fact) => Math.round(scale.share(fact.start) * width)));
  return h(
    "svg.rug",
    { "aria-hidden": "true" },
    h("path", { d: [...places].map((x) => `M${x} ${y + 1}v5`).join("") }),
  );
}

function drawRow({ subject, predicate, facts }, width, lanes) {
  const { placed, height } = layOut(facts, width, lanes);
  const bars = [...placed.values()].sort((a, b) => a.lane - b.lane || a.left - b.left).map(bar);
  const hidden = facts.filter((fact) => !placed.has(fact.id));
  const expand = () => update({ row: { subject, predicate } });
  return h(
    "div.row",
    null,
    h(
      "div.row-name",
      null,
      h("bdi", { title: predicate }, words(predicate)),
      hidden.length > 0 && h("button.link.more", { onclick: expand }, `${number(hidden.length)} more`),
    ),
    h(
      "div.track",
      { vars: { height: `${height * LANE}px` } },
      successions(placed),
      bars,
      hidden.length > 0 && rug(hidden, width, height * LANE),
    ),
  );
}

function heading({ subject, total }) {
  const inGraph = () => update({ view: "graph", centre: subject, row: null });
  const name = h("button", { onclick: inGraph, title: "Show in the graph" }, h("bdi", null, subject));
  return h("h2.subject", null, name, h("small", null, count(total, "fact")));
}

function turn(to) {
  page = to;
  draw();
  section.parentElement.scrollTop = 0;
}

/** A page is some rows or, when one row is shown alone, some of its facts. */
function pageOf(facts) {
  if (!state.row) return paged(rowsOf(facts), ROWS_A_PAGE, page, "Rows", turn);
  const [shown, pager] = paged(newestFirst(facts), FACTS_A_PAGE, page, "Facts", turn);
  return [[{ ...state.row, facts: shown.toReversed(), total: facts.length }], pager];
}

function draw(isNewList = false) {
  if (isNewList) page = section.parentElement.scrollTop = 0;
  const facts = filtered();
  if (!facts.length) {
    const nothing = state.facts.length
      ? empty("No fact matches", "Loosen the filters, or move the as-of date.")
      : empty(
          "No facts yet",
          "Facts appear here as messages are added. Search finds messages that gave none.",
        );
    return refill(section, nothing);
  }
  scale = scaleFor(state.facts, state.span);
  ruler.font = `500 12px ${getComputedStyle(section).fontFamily}`;
  const width = byId("ticks").clientWidth;
  const [rows, pager] = pageOf(facts);
  const lanes = facts.length <= FEW ? Infinity : LANES;
  const grid = axisTicks(scale).map(({ time }) => h("i", { vars: { left: percent(scale.share(time)) } }));
  const body = rows.map((row, n) => [
    row.subject !== rows[n - 1]?.subject && heading(row),
    drawRow(row, width, lanes),
  ]);
  refill(section, h("div.chart", null, h("div.grid", null, grid, h("b.cursor")), body), pager);
  repaint();
}

/** Bring the selected fact into sight, from another page if need be. */
function reveal() {
  const selected = () => section.querySelector("[aria-pressed=true]");
  if (!selected()) {
    const facts = filtered();
    const isSelected = (fact) => fact.id === state.fact;
    const place = state.row
      ? newestFirst(facts).findIndex(isSelected) / FACTS_A_PAGE
      : rowsOf(facts).findIndex((row) => row.facts.some(isSelected)) / ROWS_A_PAGE;
    if (place >= 0) turn(Math.floor(place));
  }
  selected()?.scrollIntoView({ block: "nearest" });
}

function repaint(changed = []) {
  paint(section);
  rove(section);
  if (scale) section.querySelector(".cursor")?.style.setProperty("--left", percent(scale.share(moment())));
  if (changed.includes("fact") && state.fact) reveal();
  if (changed.includes("asOf") && section.querySelector(".more")) {
    clearTimeout(timer);
    timer = setTimeout(redraw, SLIDER_PAUSE);
  }
}

const redraw = () => state.view === "timeline" && state.facts && draw();

watchFiltered("timeline", draw, repaint);
new ResizeObserver(redraw).observe(byId("ticks"));
