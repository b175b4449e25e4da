// Whose memory is shown: the token, the user picker, loading, and the address that records the place.

import { call, callForUser, newestOnly, setToken } from "./api.js";
import { ask } from "./dialog.js";
import { byId, empty, fill, h } from "./dom.js";
import { prepare } from "./facts.js";
import { UNFILTERED } from "./filters.js";
import { state, update, watch } from "./state.js";

export const VIEWS = ["timeline", "graph", "search", "cypher"];

const PLACE = ["user", "view", "fact", "message"];
const FRESH = {
  ...UNFILTERED,
  facts: null,
  fact: null,
  message: null,
  centre: null,
  asOf: null,
  retracted: [],
};
const picker = byId("user");
const run = newestOnly();

function notify(...content) {
  fill(byId("notice"), content).hidden = !content.length;
}

function fail(error) {
  update({ facts: null });
  if (error.status !== 401) return notify(empty("The memory cannot be shown", error.message));
  fill(picker);
  notify(empty("This server needs a token", h("button.primary", { onclick: askForToken }, "Enter a token")));
  if (!document.querySelector("dialog")) askForToken();
}

/** Fetch the user's facts again, and apply `changes` in the same step. */
export function reload(changes = {}) {
  const show = (history) => {
    notify();
    update({ ...changes, facts: history.map(prepare) });
  };
  return run(() => callForUser("history"), show, fail);
}

function open(user, place = {}) {
  if (user !== state.user) {
    notify(h("p", null, "Loading…"));
    update({ ...FRESH, ...place, user });
  }
  picker.value = user;
  return reload(place);
}

function placeInAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const view = VIEWS.includes(fields.get("view")) ? fields.get("view") : VIEWS[0];
  return { user: fields.get("user"), view, fact: fields.get("fact"), message: fields.get("message") };
}

/** List the users, and open the one in the address or else the first. */
export function connect() {
  const show = (users) => {
    fill(
      picker,
      users.map((value) => h("option", { value }, value)),
    );
    const { user, ...place } = placeInAddress();
    if (users.includes(user)) return open(user, place);
    if (users.length && !user) return open(users[0], { view: place.view });
    update({ facts: null });
    picker.value = "";
    notify(
      users.length
        ? empty(
            "No such user here",
            "Nothing is held on them, or the token does not reach them. Choose another.",
          )
        : empty(
            "This store is empty",
            "Add a message, then refresh: ",
            h("code", null, 'whilom add "I keep bees." --user ana'),
          ),
    );
  };
  return run(() => call("users"), show, fail);
}

function askForToken() {
  ask({
    title: "Enter a token",
    text: "It is kept in this tab, until you close it.",
    field: { label: "Bearer token", attributes: { type: "password", pattern: "\\s*[!-~]+\\s*" } },
    verb: "Connect",
    async act(token) {
      setToken(token.trim());
      const users = await call("users");
      if (!users.includes(placeInAddress().user)) history.replaceState(null, "", "#");
      await connect();
    },
  });
}

function recordPlace() {
  const shown = placeInAddress();
  if (PLACE.every((key) => shown[key] === state[key])) return;
  const address = `#${new URLSearchParams(PLACE.filter((key) => state[key]).map((key) => [key, state[key]]))}`;
  history[shown.user ? "pushState" : "replaceState"](null, "", address);
}

picker.addEventListener("change", () => open(picker.value));
byId("refresh").addEventListener("click", connect);
byId("token").addEventListener("click", askForToken);
addEventListener("popstate", () => {
  const place = placeInAddress();
  if (place.user === state.user && state.facts) update(place);
  else connect();
});
watch(PLACE, () => state.user && recordPlace());
