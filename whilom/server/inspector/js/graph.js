// The graph around one entity, two hops out. It is drawn as a tree, which stays legible at any size:
// an entity that two neighbours lead to appears after each.

import { byId, empty, fill, h, number, paged, refill } from "./dom.js";
import { forgetEntity } from "./edits.js";
import { drawn, paint, words } from "./facts.js";
import { filtered, watchFiltered } from "./filters.js";
import { rove } from "./keyboard.js";
import { state, update } from "./state.js";

const LINE = 36;
const NEIGHBOURS_A_PAGE = 24;
const PARALLEL_EDGES = 3;
const SECOND_HOPS = 3;
/** If the second hop would make the drawing taller than this many lines, it is left out. */
const TALLEST = 20;
const SUGGESTIONS = 200;

const container = byId("graph");
let page = 0;
let edges = new Map();
let centre;

const farEnd = (fact, name) => (fact.subject === name ? fact.object : fact.subject);
const lines = (branches) => branches.reduce((sum, branch) => sum + branch.lines, 0);

/** The facts that touch each entity, with the busiest entity first. */
function edgesByEntity(facts) {
  const ends = facts.flatMap((fact) =>
    [...new Set([fact.subject, fact.object])].map((name) => ({ name, fact })),
  );
  const groups = [
    ...Map.groupBy(
      ends.filter(({ name }) => name),
      ({ name }) => name,
    ),
  ];
  groups.sort((a, b) => b[1].length - a[1].length);
  return new Map(groups.map(([name, own]) => [name, own.map(({ fact }) => fact)]));
}

/** Each neighbour of an entity but `except`, with the facts that join the two. */
function neighbours(name, except) {
  // A fact with no object, such as "user not drives", leads nowhere and stands alone.
  const groups = Map.groupBy(edges.get(name) ?? [], (fact) => farEnd(fact, name) || fact);
  return [...groups.values()]
    .map((facts) => ({ name: farEnd(facts[0], name), facts }))
    .filter((neighbour) => neighbour.name !== except);
}

function branchOf({ name, facts: all }, from, mayGrow) {
  const facts = all.slice(-PARALLEL_EDGES);
  const onward = name === from ? [] : neighbours(name, from);
  const twigs = mayGrow ? onward.slice(-SECOND_HOPS).map((each) => branchOf(each, name, false)) : [];
  const more = onward.length - twigs.length;
  return {
    name,
    facts,
    earlier: all.length - facts.length,
    twigs,
    more,
    lines: Math.max(facts.length, lines(twigs)),
  };
}

function node(name, more) {
  if (!name) return null;
  const title = `${name}\nPut it in the centre`;
  return h(
    "button.node",
    { title, "data-key": `entity ${name}`, onclick: () => update({ centre: name }) },
    h("bdi", null, name),
    more > 0 && h("small", null, `+${number(more)}`),
  );
}

/** A drawing of curves, each from one height on its near side to another on its far side. */
function curves(selector, height, ends) {
  const d = ends.map(([near, far]) => `M0 ${near}C60 ${near} 35 ${far} 100 ${far}`).join("");
  const frame = { viewBox: `0 0 100 ${height}`, preserveAspectRatio: "none", height, "aria-hidden": "true" };
  return h(selector, frame, h("path", { d }));
}

/** The heights of a branch's edges, around its middle. */
const strands = ({ facts }, middle) => facts.map((_, n) => middle + (n - (facts.length - 1) / 2) * LINE);

/** The branches of a node, and the curves to them. CSS mirrors the left side. */
function fan(branches) {
  const height = lines(branches) * LINE;
  const heights = branches.flatMap((branch, n) =>
    strands(branch, (lines(branches.slice(0, n)) + branch.lines / 2) * LINE),
  );
  return h(
    "div.fan",
    null,
    curves(
      "svg.spread",
      height,
      heights.map((y) => [height / 2, y]),
    ),
    h("div", null, branches.map(limb)),
  );
}

function limb(branch) {
  const { name, facts, earlier, twigs, more } = branch;
  const height = branch.lines * LINE;
  const edge = (fact) =>
    h(
      "button.edge",
      { ...drawn(fact), "data-inward": fact.object !== name },
      h("bdi", null, words(fact.predicate)),
    );
  return h(
    "div.limb",
    { vars: { height: `${height}px` } },
    h("div.edges", null, facts.map(edge)),
    facts.length > 1 &&
      curves(
        "svg.gather",
        height,
        strands(branch, height / 2).map((y) => [y, height / 2]),
      ),
    node(name, more + earlier),
    twigs.length > 0 && fan(twigs),
  );
}

/** Branches that go on need the width of the right side. The others even the two sides out. */
function sides(branches) {
  const leaves = branches.filter((branch) => !branch.twigs.length);
  const left = [];
  while (leaves.length && 2 * lines([leaves.at(-1), ...left]) <= lines(branches)) left.unshift(leaves.pop());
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
  const leadsOn = ({ name }) => Boolean(edges.get(name)?.some((fact) => farEnd(fact, name) !== centre));
  const around = neighbours(centre).sort(
    (a, b) => leadsOn(b) - leadsOn(a) || a.facts[0].predicate.localeCompare(b.facts[0].predicate),
  );
  const [shown, pager] = paged(around, NEIGHBOURS_A_PAGE, page, "Neighbours", turn);
  const grow = (twoHops) => sides(shown.map((neighbour) => branchOf(neighbour, centre, twoHops)));
  const full = grow(true);
  const [left, right] = lines(full[1]) <= TALLEST ? full : grow(false);
  const tree = [
    h("div.left", null, left.length > 0 && fan(left)),
    node(centre),
    h("div.right", null, fan(right)),
  ];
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
  fill(
    byId("entities"),
    names.slice(0, SUGGESTIONS).map((value) => h("option", { value })),
  );
  return names.find((name) => name.toLowerCase() === typed) ?? names[0];
}

byId("centre").addEventListener("input", suggest);
byId("centre").addEventListener("change", () => update({ centre: suggest() ?? centre }));
byId("forget-entity").addEventListener("click", () => forgetEntity(centre));
watchFiltered("graph", draw, repaint);
