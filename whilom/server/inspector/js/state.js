// All that the views share. They change it with `update`, and redraw in `watch`.

export const state = {
  user: null,
  view: "timeline",
  /** The ids of what the details panel shows: a fact, or else a message. */
  fact: null,
  message: null,
  /** The user's whole history, or null until it is loaded. */
  facts: null,
  /** Facts retracted on this page. No list from the server has them, so this is the way back. */
  retracted: [],
  /** A time in milliseconds, or null for now. */
  asOf: null,
  span: "fit",
  text: "",
  status: "",
  kind: "",
  /** A `{subject, predicate}` that is shown alone and in full. */
  row: null,
  /** The entity in the middle of the graph. */
  centre: null,
};

const watchers = [];

export function watch(keys, react) {
  watchers.push({ keys, react });
}

export function update(changes) {
  const changed = Object.keys(changes).filter((key) => state[key] !== changes[key]);
  Object.assign(state, changes);
  for (const { keys, react } of watchers) {
    if (keys.some((key) => changed.includes(key))) react(changed);
  }
}

export const moment = () => state.asOf ?? Date.now();
export const select = (fact) => update({ fact, message: null });
