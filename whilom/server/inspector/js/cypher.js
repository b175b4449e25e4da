// The Cypher console.

import { callForUser, newestOnly } from "./api.js";
import { byId, count, empty, fill, h, paged, problem, refill, shorten } from "./dom.js";
import { select, state, watch } from "./state.js";

const ROWS_A_PAGE = 100;
const RECIPES = {
  "What replaced what": `MATCH (s)-[old:FACT]->(was), ()-[new:FACT]->(became)
WHERE old.superseded_by = new.id
RETURN s.name AS subject, old.predicate AS predicate, was.name AS was,
       became.name AS became, old.valid_to AS changed, new.id AS fact
ORDER BY changed DESC LIMIT 100`,
  "Open facts": `MATCH (s)-[f:FACT]->(o)
WHERE f.valid_to IS NULL AND f.kind <> 'event'
RETURN s.name AS subject, f.predicate AS predicate, o.name AS object, f.id AS fact
ORDER BY subject, predicate LIMIT 100`,
  "Most mentioned": `MATCH (m:Message)-[:MENTIONS]->(e:Entity)
RETURN e.name AS entity, count(m) AS messages
ORDER BY messages DESC LIMIT 20`,
};

const [form, statement, results] = [byId("console"), byId("statement"), byId("rows")];
const run = newestOnly();

function cell(value, factIds) {
  if (value === null) return h("td.muted", null, "null");
  if (factIds.has(value)) return h("td", null, h("button.link", { onclick: () => select(value) }, value));
  return h("td", null, shorten(typeof value === "string" ? value : JSON.stringify(value), 2000));
}

function draw(rows, page = 0) {
  if (!rows.length) return fill(results, empty("No rows", "The query ran, and matched nothing."));
  const columns = Object.keys(rows[0]);
  const factIds = new Set(state.facts?.map((fact) => fact.id));
  const [shown, pager] = paged(rows, ROWS_A_PAGE, page, "Rows", (to) => draw(rows, to));
  const table = h(
    "table",
    null,
    h("caption", null, count(rows.length, "row")),
    h(
      "thead",
      null,
      h(
        "tr",
        null,
        columns.map((name) => h("th", { scope: "col" }, name)),
      ),
    ),
    h(
      "tbody",
      null,
      shown.map((row) =>
        h(
          "tr",
          null,
          columns.map((name) => cell(row[name], factIds)),
        ),
      ),
    ),
  );
  refill(results, h("div.table", null, table), pager);
}

const schema = () =>
  h(
    "pre.schema",
    null,
    `(:Entity {id, name, kind, aliases})
(:Message {id, role, speaker, session_id, at, text})
(:Entity)-[:FACT {id, predicate, negated, kind, valid_from, valid_to,
                  recorded_at, superseded_by, confidence}]->(:Entity)
(:Message)-[:MENTIONS]->(:Entity)`,
  );

form.addEventListener("submit", (event) => {
  event.preventDefault();
  fill(results, h("p.muted", null, "Running…"));
  run(
    () => callForUser("cypher", { query: statement.value }),
    draw,
    (error) => fill(results, problem(error), schema()),
  );
});
statement.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});

function recipe([name, query]) {
  const use = () => {
    statement.value = query;
    form.requestSubmit();
  };
  return h("button.quiet", { type: "button", onclick: use }, name);
}

fill(byId("recipes"), Object.entries(RECIPES).map(recipe));
statement.value = Object.values(RECIPES)[0];
// Rows from before an edit, or of another user, are cleared, as is a query that is still running.
watch(["facts"], () => run(schema, (shown) => fill(results, shown)));
