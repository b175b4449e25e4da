// Search, with each signal's share of each score, and the context that a model would be given.

import { callForUser, newestOnly } from "./api.js";
import { byId, count, empty, fill, h, percent, problem, shorten } from "./dom.js";
import { day, words } from "./facts.js";
import { select, state, update, watch } from "./state.js";

const HITS = 20;
const SMALLEST_REASON = 0.005;
const SLIDER_PAUSE = 200;

const results = byId("hits");
const run = newestOnly();
let query = "";
let timer;

function reasons(why, largest) {
  const shares = Object.entries(why).filter(([, share]) => Math.abs(share) >= SMALLEST_REASON);
  const reason = ([signal, share]) =>
    h(
      "li",
      { "data-negative": share < 0, vars: { width: percent(Math.abs(share) / largest) } },
      words(signal),
      h("span", null, `${share < 0 ? "−" : "+"}${Math.abs(share).toFixed(2)}`),
    );
  return h("ul.reasons", { "aria-label": "Reasons" }, shares.sort((a, b) => b[1] - a[1]).map(reason));
}

function drawHit(hit, largest) {
  const open = { fact: () => select(hit.id), message: () => update({ fact: null, message: hit.id }) }[
    hit.kind
  ];
  const about = [hit.speaker, hit.at && day(hit.at), hit.source].filter(Boolean).join(" · ");
  return h(
    "li.hit",
    { "data-stale": hit.stale },
    h("span.score", { title: "Score" }, hit.score.toFixed(2)),
    h(
      "div",
      null,
      h(
        "div.about",
        null,
        h("span.tag", null, hit.kind),
        hit.stale && h("span.tag.warning", null, "stale"),
        about,
      ),
      open ? h("button.words", { onclick: open }, shorten(hit.text, 400)) : h("p.words", null, hit.text),
      reasons(hit.why, largest),
    ),
  );
}

function draw([hits, context]) {
  const largest = Math.max(...hits.flatMap((hit) => Object.values(hit.why).map(Math.abs)));
  const summary = h("summary", null, `Context for a prompt, ${count(context.tokens, "token")}`);
  fill(
    results,
    h("details", null, summary, h("pre", null, context.text)),
    hits.length
      ? h(
          "ol",
          null,
          hits.map((hit) => drawHit(hit, largest)),
        )
      : empty("Nothing found", "Try other words, or a later as-of date."),
  );
}

function search() {
  const shared = { query, as_of: state.asOf === null ? null : new Date(state.asOf).toISOString() };
  const kinds = byId("kinds").value ? [byId("kinds").value] : null;
  const finish = (show) => (answer) => {
    results.removeAttribute("aria-busy");
    show(answer);
  };
  results.setAttribute("aria-busy", "true");
  run(
    () =>
      query &&
      Promise.all([callForUser("search", { ...shared, kinds, k: HITS }), callForUser("context", shared)]),
    finish((answer) => (answer ? draw(answer) : fill(results, invitation()))),
    finish((error) => fill(results, problem(error))),
  );
}

const invitation = () =>
  empty("See what an agent would recall", "Each hit shows the signals that gave it its score.");

byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  query = byId("query").value;
  search();
});
byId("kinds").addEventListener("change", search);
watch(["user", "facts", "asOf", "view"], (changed) => {
  clearTimeout(timer);
  if (changed.includes("user")) query = byId("query").value = "";
  if (changed.includes("facts")) fill(results); // what was just erased must not stay on the page
  if (!query) search();
  else if (state.view === "search") timer = setTimeout(search, changed.includes("asOf") ? SLIDER_PAUSE : 0);
});
