// The toolbar that narrows the timeline and the graph.

import { byId, count, number } from "./dom.js";
import { statusOf, words } from "./facts.js";
import { scaleFor } from "./scale.js";
import { moment, state, update, watch } from "./state.js";

const FILTERS = ["text", "status", "kind", "span", "row"];
export const UNFILTERED = { text: "", status: "", kind: "", span: "fit", row: null };

export function filtered() {
  const { text, status, kind, span, row } = state;
  const from = Number(span) ? scaleFor(state.facts ?? [], span).start : -Infinity;
  const terms = text.toLowerCase().split(/\s+/);
  const time = moment();
  return (state.facts ?? []).filter(
    (fact) =>
      (fact.kind === "event" ? fact.start : fact.end) >= from &&
      (!kind || fact.kind === kind) &&
      (!status || statusOf(fact, time) === status) &&
      (!row || (fact.subject === row.subject && fact.predicate === row.predicate)) &&
      terms.every((term) => fact.searchable.includes(term)),
  );
}

/** Calls `draw(isNewList)` when `view` must be drawn again, and `repaint` when only its colours change. */
export function watchFiltered(view, draw, repaint) {
  watch(["view", "facts", "asOf", "fact", "centre", ...FILTERS], (changed) => {
    if (state.view !== view || !state.facts) return;
    const isSameDrawing = changed.every((key) => key === "fact" || (key === "asOf" && !state.status));
    if (isSameDrawing) repaint(changed);
    else draw(changed.some((key) => ["view", "user", "centre", ...FILTERS].includes(key)));
  });
}

function show() {
  for (const [key, control] of Object.entries(controls)) {
    if (control.value !== state[key]) control.value = state[key];
  }
  byId("row").hidden = !state.row;
  byId("row").textContent = state.row ? `${state.row.subject} ${words(state.row.predicate)}` : "";
  const [all, shown, time] = [state.facts ?? [], filtered(), moment()];
  const holding = shown.filter((fact) => statusOf(fact, time) === "holds").length;
  const part = shown.length < all.length ? `${number(shown.length)} of ` : "";
  byId("tally").value = `${part}${count(all.length, "fact")}, ${number(holding)} holding`;
}

const controls = { text: byId("filter"), status: byId("status"), kind: byId("kind"), span: byId("span") };
for (const [key, control] of Object.entries(controls)) {
  control.addEventListener("input", () => update({ [key]: control.value }));
}
byId("row").addEventListener("click", () => update({ row: null }));
watch(["facts", "asOf", ...FILTERS], show);
