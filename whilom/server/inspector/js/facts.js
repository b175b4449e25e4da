// How a fact reads, and where it stands at a given time.

import { h } from "./dom.js";
import { moment, select, state } from "./state.js";

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

export const words = (predicate) => predicate.replaceAll("_", " ");
export const sentence = (fact) => `${fact.subject} ${words(fact.predicate)} ${fact.object}`.trim();

/** Adds the interval in milliseconds, with unknown and open ends at infinity. */
export function prepare(fact) {
  const said = Date.parse(fact.evidence[0]?.at ?? fact.recorded_at);
  const unknownStart = fact.kind === "event" ? said : -Infinity;
  const start = fact.valid_from ? Date.parse(fact.valid_from) : unknownStart;
  const end = fact.valid_to ? Date.parse(fact.valid_to) : Infinity;
  return { ...fact, said, start, end, searchable: `${sentence(fact)} ${fact.predicate}`.toLowerCase() };
}

export function statusOf(fact, time = moment()) {
  if (time < fact.start) return "coming";
  if (fact.kind === "event") return "happened";
  return time < fact.end ? "holds" : "closed";
}

export const STATUS_NAMES = { coming: "Not yet", happened: "Happened", holds: "Holds", closed: "Closed" };

/** The date as it is written. The browser's own zone could move it to another day. */
export function day(iso, precision) {
  const [year, month, date] = iso.slice(0, 10).split("-").map(Number);
  if (precision === "year") return `${year}`;
  return `${["month", "season"].includes(precision) ? "" : `${date} `}${MONTHS[month - 1]} ${year}`;
}

export function period(fact) {
  const from = fact.valid_from && day(fact.valid_from, fact.precision);
  if (fact.kind === "event") return from ?? "at an unknown time";
  if (!fact.valid_to) return from ? `since ${from}` : "since an unknown time";
  return from ? `${from} to ${day(fact.valid_to)}` : `until ${day(fact.valid_to)}`;
}

export const statement = (fact) => [
  h("bdi", null, fact.subject),
  " ",
  h("bdi.predicate", null, words(fact.predicate)),
  " ",
  h("bdi.object", null, fact.object),
];

export const factLink = (fact, note = period(fact)) =>
  h(
    "button.fact-link",
    { onclick: () => select(fact.id) },
    h("span", null, statement(fact)),
    h("small", null, note),
  );

/** The attributes of a button that stands for a fact in a drawing. `paint` keeps them current. */
export const drawn = (fact) => ({
  "data-fact": fact.id,
  "data-key": fact.id,
  "data-kind": fact.negated ? "denial" : fact.kind,
  "aria-label": `${sentence(fact)}, ${period(fact)}`,
  title: `${sentence(fact)}\n${period(fact)}`,
  onclick: () => select(fact.id),
});

/** Marks status and selection without drawing again, so that the slider stays smooth. */
export function paint(container) {
  const facts = new Map(state.facts?.map((fact) => [fact.id, fact]));
  const time = moment();
  for (const element of container.querySelectorAll("[data-fact]")) {
    const fact = facts.get(element.dataset.fact);
    if (fact) element.dataset.status = statusOf(fact, time);
    element.setAttribute("aria-pressed", element.dataset.fact === state.fact);
  }
}
