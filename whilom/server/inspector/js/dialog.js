// Asks before an action, and reports after it.

import { byId, fill, h, problem } from "./dom.js";

const TOAST_TIME = 4000;
let timer;

export function toast(text) {
  clearTimeout(timer);
  byId("toast").textContent = text;
  timer = setTimeout(() => fill(byId("toast")), TOAST_TIME);
}

/** A modal form that runs `act(value)`. If that fails it stays open, with the error and what was typed. */
export function ask({ title, text, field, verb, isDangerous, act }) {
  const input = field && h("input", { required: true, autocomplete: "off", ...field.attributes });
  const errors = h("div");
  const confirm = h(
    isDangerous ? "button.primary.danger" : "button.primary",
    { autofocus: !field && !isDangerous },
    verb,
  );
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, "Cancel");

  async function submit(event) {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await act(input?.value);
      dialog.close();
    } catch (error) {
      fill(errors, problem(error));
      confirm.disabled = false;
    }
  }

  const form = h(
    "form",
    { onsubmit: submit },
    h("h2", null, title),
    h("p", null, text),
    field && h("label", null, h("bdi", null, field.label), input),
    errors,
    h("div.actions", null, cancel, confirm),
  );
  const dialog = h("dialog", { "aria-label": title, onclose: () => dialog.remove() }, form);
  document.body.append(dialog);
  dialog.showModal();
  input?.select();
}
