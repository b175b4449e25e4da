// What the side panel shows while nothing is selected.

import { h } from "./dom.js";
import { day, factLink } from "./facts.js";
import { state } from "./state.js";

const CHANGES = 5;
const LEGEND = [
  ["state", "holds", "Holds"],
  ["state", "closed", "Closed"],
  ["state", "coming", "Not yet"],
  ["plan", "holds", "Plan"],
  ["instruction", "holds", "Instruction"],
  ["denial", "holds", "Denial"],
  ["event", "happened", "Event"],
];
const KEYS = [
  [["1", "2", "3", "4"], "Switch view"],
  [["/"], "Filter or search"],
  [["[", "]"], "Step through changes"],
  [["←", "↑", "↓", "→"], "Move between facts"],
  [["Esc"], "Close the details"],
];

/** A titled part of the panel, or nothing if it has no content. */
export function part(title, ...content) {
  return content.flat().some(Boolean) && h("section", null, h("h3", null, title), content);
}

function latestChanges() {
  const closed = state.facts.filter((fact) => fact.kind !== "event" && fact.end <= Date.now());
  return closed
    .sort((a, b) => b.end - a.end)
    .slice(0, CHANGES)
    .map((old) => {
      const next = state.facts.find((fact) => fact.id === old.superseded_by);
      if (!next) return factLink(old, `ended ${day(old.valid_to)}`);
      return factLink(next, `replaced ${old.object}, ${day(old.valid_to)}`);
    });
}

export function overview() {
  const sample = ([kind, status, name]) =>
    h("li", null, h("i", { "data-kind": kind, "data-status": status }), name);
  const key = ([keys, does]) => [
    h(
      "dt",
      null,
      keys.map((each) => h("kbd", null, each)),
    ),
    h("dd", null, does),
  ];
  return [
    h("h2.statement", null, h("bdi.object", null, state.user)),
    h("p.muted", null, "Select a fact to see the words that it came from, and to correct or forget it."),
    part(
      "Retracted on this page",
      state.retracted.map((fact) => factLink(fact)),
    ),
    part("Latest changes", latestChanges()),
    part("Legend", h("ul.legend", null, LEGEND.map(sample))),
    part("Keys", h("dl", null, KEYS.map(key))),
  ];
}
