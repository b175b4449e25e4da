// Starts the page: tabs, theme and shortcuts. Each view draws itself when the state changes.

import { step } from "./as-of.js";
import { byId } from "./dom.js";
import { VIEWS, connect } from "./session.js";
import { select, state, update, watch } from "./state.js";

const THEME = "whilom-theme";
const root = document.documentElement;

function showView() {
  for (const tab of document.querySelectorAll("[data-view]")) {
    tab.setAttribute("aria-current", tab.dataset.view === state.view);
  }
  for (const element of document.querySelectorAll("[data-views]")) {
    element.hidden = !state.facts || !element.dataset.views.split(" ").includes(state.view);
  }
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  localStorage.setItem(THEME, root.dataset.theme === system ? "" : root.dataset.theme);
}

const SHORTCUTS = {
  ...Object.fromEntries(VIEWS.map((view, n) => [n + 1, () => update({ view })])),
  "/": () => byId({ search: "query", cypher: "statement" }[state.view] ?? "filter").focus(),
  "[": () => step(-1),
  "]": () => step(1),
  Escape: () => select(null),
};

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || document.querySelector("dialog")) return;
  if (event.target.matches("input:not([type=range]), textarea, select")) {
    if (event.key === "Escape") event.target.blur();
  } else if (SHORTCUTS[event.key]) {
    event.preventDefault();
    SHORTCUTS[event.key]();
  }
});
for (const tab of document.querySelectorAll("[data-view]")) {
  tab.addEventListener("click", () => update({ view: tab.dataset.view }));
}
byId("theme").addEventListener("click", switchTheme);
root.dataset.theme = localStorage.getItem(THEME) ?? "";

// Watchers run in the order in which they were added, and a view must be visible to measure itself.
watch(["view", "facts"], showView);
showView();
await Promise.all(["timeline", "graph", "search", "cypher", "details"].map((name) => import(`./${name}.js`)));
connect();
