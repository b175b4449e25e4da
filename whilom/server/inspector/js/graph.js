// The graph around one entity, two hops out. It is drawn as a tree, which stays legible at any size:
// an entity that is reached in two ways appears twice.

import { byId, empty, fill, h, number, paged, refill } from "./dom.js";
import { forgetEntity } from "./edits.js";
import { drawn, paint, words } from "./facts.js";
import { filtered, watchFiltered } from "./filters.js";
import { rove } from "./keyboard.js";
import { state, update } from "./state.js";

const LINE = 36;
const EDGES_A_PAGE = 30;
const SECOND_HOPS = 3;
const SUGGESTIONS = 200;

const container = byId("graph");
let page = 0;
let edges = new Map();
let centre;

const degree = (name) => edges.get(name)?.length ?? 0;
const farEnd = (fact, name) => (fact.subject === name ? fact.object : fact.subject);
const lines = (branches) => branches.reduce((sum, branch) => sum + branch.lines, 0);

/** The facts that touch each entity, with the busiest entity first. */
function edgesByEntity(facts) {
  const ends = facts.flatMap((fact) => [...new Set([fact.subject, fact.object])].map((name) => ({ name, fact })));
  const groups = [...Map.groupBy(ends.filter(({ name }) => name), ({ name }) => name)];
  groups.sort((a, b) => b[1].length - a[1].length);
  return new Map(groups.map(([name, own]) => [name, own.map(({ fact }) => fact)]));
}

function branchOf(fact, from, mayGrow) {
  const name = farEnd(fact, from);
  const onward = (edges.get(name) ?? []).filter((other) => farEnd(other, name) !== from);
  const twigs = mayGrow ? onward.slice(-SECOND_HOPS).map((other) => branchOf(other, name, false)) : [];
  return { fact, name, twigs, more: onward.length - twigs.length, lines: Math.max(1, twigs.length) };
}

function node(name, more) {
  if (!name) return h("span.no-node");
  const title = `${name}\nPut it in the centre`;
  return h(
    "button.node",
    { title, "data-key": `entity ${name}`, onclick: () => update({ centre: name }) },
    h("bdi", null, name),
    more > 0 && h("small", null, `+${number(more)}`),
  );
}

/** Curves from a node to each of its branches, and the branches. CSS mirrors the left side. */
function fan(branches) {
  const height = lines(branches) * LINE;
  const curves = branches.map((branch, n) => {
    const y = (lines(branches.slice(0, n)) + branch.lines / 2) * LINE;
    return `M0 ${height / 2}C60 ${height / 2} 30 ${y} 100 ${y}`;
  });
  const drawing = { viewBox: `0 0 100 ${height}`, preserveAspectRatio: "none", height, "aria-hidden": "true" };
  return h("div.fan", null, h("svg", drawing, h("path", { d: curves.join("") })), h("div", null, branches.map(limb)));
}

function limb({ fact, name, twigs, more, lines: own }) {
  const edge = h("button.edge", { ...drawn(fact), "data-inward": fact.object !== name }, h("bdi", null, words(fact.predicate)));
  return h("div.limb", { vars: { height: `${own * LINE}px` } }, edge, node(name, more), twigs.length > 0 && fan(twigs));
}

/** Branches that go on need the width of the right side. The others even the two sides out. */
function sides(branches) {
  const leaves = branches.filter((branch) => !branch.twigs.length);
  const left = leaves.slice(leaves.length - Math.min(leaves.length, Math.floor(lines(branches) / 2)));
  return [left, branches.filter((branch) => !left.includes(branch))];
}

function turn(to) {
  page = to;
  draw();
  container.closest("main").scrollTop = 0;
}

function draw(isNewList = false) {
  if (isNewList) page = container.closest("main").scrollTop = 0;
  edges = edgesByEntity(filtered());
  centre = edges.has(state.centre) ? state.centre : edges.keys().next().value;
  byId("centre").value = centre ?? "";
  byId("forget-entity").hidden = !centre || centre === "user";
  if (!centre) return refill(container, empty("No entities to draw", "No fact matches the filters."));
  const leadsOn = (fact) => degree(farEnd(fact, centre)) > 1;
  const own = edges.get(centre).toSorted((a, b) => leadsOn(b) - leadsOn(a) || a.predicate.localeCompare(b.predicate));
  const [shown, pager] = paged(own, EDGES_A_PAGE, page, "Facts", turn);
  const [left, right] = sides(shown.map((fact) => branchOf(fact, centre, farEnd(fact, centre) !== centre)));
  const tree = [h("div.left", null, left.length > 0 && fan(left)), node(centre), h("div.right", null, fan(right))];
  refill(container, h("div.tree", null, tree), pager);
  repaint();
}

function repaint() {
  paint(container);
  rove(container);
}

function suggest() {
  const typed = byId("centre").value.toLowerCase();
  const names = [...edges.keys()].filter((name) => name.toLowerCase().includes(typed));
  fill(byId("entities"), names.slice(0, SUGGESTIONS).map((value) => h("option", { value })));
  return names.find((name) => name.toLowerCase() === typed) ?? names[0];
}

byId("centre").addEventListener("input", suggest);
byId("centre").addEventListener("change", () => update({ centre: suggest() ?? centre }));
byId("forget-entity").addEventListener("click", () => forgetEntity(centre));
watchFiltered("graph", ["centre"], draw, repaint);
