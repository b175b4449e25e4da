// A message, with the words that a fact came from highlighted.

import { h } from "./dom.js";
import { day } from "./facts.js";
import { update } from "./state.js";

const AROUND = 200;

function caption(message, ...more) {
  const who = message.role === "statement" ? "stated directly" : (message.name ?? message.role);
  return h("figcaption", null, h("bdi", null, who), ` · ${day(message.at)}`, more);
}

export const wholeMessage = (message) =>
  h("figure.quote", null, h("blockquote", { dir: "auto" }, message.text), caption(message));

export function quote(message, { start, end }) {
  // Offsets count code points. A string's own indexes would count an emoji twice.
  const characters = Array.from(message.text);
  const part = (from, to) => characters.slice(Math.max(0, from), to).join("");
  const open = () => update({ fact: null, message: message.id });
  return h(
    "figure.quote",
    null,
    h(
      "blockquote",
      { dir: "auto" },
      start > AROUND && "…",
      part(start - AROUND, start),
      h("mark", null, part(start, end)),
      part(end, end + AROUND),
      end + AROUND < characters.length && "…",
    ),
    caption(message, h("button.link", { onclick: open }, "Open message")),
  );
}
