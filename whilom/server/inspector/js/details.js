// The side panel: one fact with its words and edits, one message, or else an overview.

import { callForUser, newestOnly } from "./api.js";
import { byId, fill, h, number, problem } from "./dom.js";
import * as edits from "./edits.js";
import { STATUS_NAMES, day, factLink, period, prepare, statement, statusOf } from "./facts.js";
import { overview, part } from "./overview.js";
import { quote, wholeMessage } from "./quote.js";
import { select, state, watch } from "./state.js";

const MOST_QUOTES = 12;
const EDIT_NAMES = { correct: "Corrected to", retract: "Retracted", restore: "Restored" };

const panel = byId("details");
const run = newestOnly();
let showStatus = () => {};

const top = (...tags) =>
  h("div.top", null, tags, h("button.quiet", { onclick: () => select(null) }, "Close"));
const action = (selector, label, onclick) => h(selector, { onclick }, label);

function statusTag(fact, isRetracted) {
  if (isRetracted) return h("span.tag.warning", null, "Retracted");
  const tag = h("span.tag");
  showStatus = () => {
    const when = state.asOf === null ? "" : ` as of ${day(new Date(state.asOf).toISOString())}`;
    tag.dataset.status = statusOf(fact);
    tag.textContent = STATUS_NAMES[statusOf(fact)] + when;
  };
  showStatus();
  return tag;
}

function actions(fact, { retracted, successor }) {
  const isClosed = fact.valid_to !== null && fact.kind !== "event";
  return h(
    "div.actions",
    null,
    !retracted && action("button", "Correct", () => edits.correct(fact)),
    (retracted || isClosed) &&
      action("button", "Restore", () => edits.restore(fact, !retracted && successor)),
    !retracted && action("button", "Retract", () => edits.retract(fact)),
    action("button.danger", "Forget", () => edits.forgetFact(fact)),
  );
}

function record(fact, explanation) {
  const entries = [
    ["Recorded", day(fact.recorded_at)],
    explanation.closure_recorded_at && ["End recorded", day(explanation.closure_recorded_at)],
    ...explanation.edits.map((edit) => [day(edit.at), `${EDIT_NAMES[edit.action]} ${edit.object ?? ""}`]),
    fact.amount !== null && ["Amount", `${number(fact.amount)} ${fact.unit ?? ""}`],
    ["Confidence", fact.confidence.toFixed(2)],
    ["Id", h("code", null, fact.id)],
  ];
  return h(
    "dl",
    null,
    entries.filter(Boolean).map(([name, value]) => [h("dt", null, name), h("dd", null, value)]),
  );
}

async function factPanel(id) {
  const explanation = await callForUser("explain", { fact_id: id });
  const { closed_by: closedBy, successor } = explanation;
  const fact = prepare(explanation.fact);
  const evidence = fact.evidence.filter((_, n, all) => n === 0 || n > all.length - MOST_QUOTES);
  const ids = [...evidence, closedBy].filter(Boolean).map((each) => each.message_id);
  const messages = new Map((await callForUser("messages", { ids })).map((message) => [message.id, message]));
  const quoted = (span) => messages.has(span.message_id) && quote(messages.get(span.message_id), span);
  const replaced = (state.facts ?? []).filter((other) => other.superseded_by === fact.id);
  const skipped = fact.evidence.length - evidence.length;
  return () => [
    top(statusTag(fact, explanation.retracted), h("span.tag", null, fact.kind)),
    h("h2.statement", null, statement(fact)),
    h("p.muted", null, period(fact)),
    actions(fact, explanation),
    part("Came from", evidence.map(quoted), skipped > 0 && h("p.muted", null, `and ${number(skipped)} more`)),
    part("Closed by", closedBy && quoted(closedBy)),
    part("Replaced by", successor && factLink(successor)),
    part(
      "Replaces",
      replaced.map((other) => factLink(other)),
    ),
    part("Record", record(fact, explanation)),
  ];
}

async function messagePanel(id) {
  const [message] = await callForUser("messages", { ids: [id] });
  if (!message) throw new Error("This message is no longer stored.");
  const facts = state.facts.filter((fact) => fact.evidence.some((each) => each.message_id === id));
  return () => [
    top(h("span.tag", null, "message")),
    wholeMessage(message),
    h(
      "div.actions",
      null,
      action("button.danger", "Forget", () => edits.forgetMessage(message)),
    ),
    part("Facts from it", facts.length ? facts.map((fact) => factLink(fact)) : h("p.muted", null, "None.")),
  ];
}

function show(content) {
  const hadFocus = panel.contains(document.activeElement);
  fill(panel, content).scrollTop = 0;
  panel.toggleAttribute("data-open", Boolean(state.facts && (state.fact || state.message)));
  if (hadFocus) panel.focus();
}

function load() {
  if (!state.facts) return () => [];
  if (state.fact) return factPanel(state.fact);
  return state.message ? messagePanel(state.message) : overview;
}

watch(["fact", "message", "facts"], () =>
  run(
    load,
    (draw) => show(draw()),
    (error) => show([top(), problem(error)]),
  ),
);
watch(["asOf"], () => showStatus());
