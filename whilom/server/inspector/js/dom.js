// Builds elements. A string child becomes a text node, so stored text is never read as markup.

export const byId = (id) => document.getElementById(id);

/** `h("button.bar", {onclick, title, vars: {left: "1%"}}, ...children)`. `vars` sets CSS variables. */
export function h(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = ["svg", "path"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(properties ?? {})) {
    if (name === "vars") {
      for (const [key, each] of Object.entries(value)) element.style.setProperty(`--${key}`, each);
    } else if (name.startsWith("on")) {
      element.addEventListener(name.slice(2), value);
    } else if (value != null && value !== false) {
      element.setAttribute(name, value === true ? "" : value);
    }
  }
  return fill(element, children);
}

/** Replace an element's children. Lists are flattened, and falsy children left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const empty = (title, ...advice) => h("div.empty", null, h("h2", null, title), h("p", null, advice));
export const problem = (error) => h("p.problem", { role: "alert" }, error.message);
export const number = (value) => value.toLocaleString("en");
export const count = (value, noun, plural = `${noun}s`) => `${number(value)} ${value === 1 ? noun : plural}`;
export const percent = (share) => `${(share * 100).toFixed(3)}%`;

export function shorten(text, most) {
  return text.length > most ? `${text.slice(0, most).toWellFormed()}…` : text;
}

/** One page of `items`, and the buttons that call `turn(page)`. This is what bounds each view. */
export function paged(items, size, wanted, noun, turn) {
  const last = Math.max(0, Math.ceil(items.length / size) - 1);
  const page = Math.min(wanted, last);
  const shown = items.slice(page * size, (page + 1) * size);
  const button = (label, to) =>
    h("button", { disabled: to < 0 || to > last, "data-key": label, onclick: () => turn(to) }, label);
  const range = `${number(page * size + 1)}–${number(page * size + shown.length)} of ${number(items.length)}`;
  const pager = h(
    "div.pager",
    null,
    button("Previous", page - 1),
    `${noun} ${range}`,
    button("Next", page + 1),
  );
  return [shown, last > 0 && pager];
}

/** Like `fill`, but the keyboard's focus returns to the element with the same `data-key`. */
export function refill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  fill(element, children);
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}
