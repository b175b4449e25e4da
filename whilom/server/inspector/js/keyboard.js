// A drawing has hundreds of buttons, so it is one stop for Tab, and the arrow keys move within it.

const BUTTONS = "button:not(.pager button)";
const MOVES = { ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] };

/** Call it after each drawing. */
export function rove(container) {
  const buttons = [...container.querySelectorAll(BUTTONS)];
  const stop =
    buttons.find((button) => button === document.activeElement) ??
    container.querySelector("[aria-pressed=true]") ??
    container.querySelector("[data-fact]");
  for (const button of buttons) button.tabIndex = button === stop ? 0 : -1;
  container.onkeydown = (event) => {
    if (!MOVES[event.key] || event.altKey || event.metaKey || !event.target.matches(BUTTONS)) return;
    event.preventDefault();
    nearest(event.target, buttons, MOVES[event.key])?.focus();
    rove(container);
  };
}

/** The closest button in a direction. The next line always wins, so that no button is skipped. */
function nearest(from, buttons, [dx, dy]) {
  const place = (button) => {
    const { left, top, height } = button.getBoundingClientRect();
    return [left, top + height / 2];
  };
  const [x, y] = place(from);
  const ahead = buttons.flatMap((button) => {
    const [left, middle] = place(button);
    const isAhead = dx * (left - x) > 0 || dy * (middle - y) > 4;
    return isAhead
      ? { button, distance: Math.round(Math.abs(middle - y) / 8) * 10_000 + Math.abs(left - x) }
      : [];
  });
  return ahead.sort((a, b) => a.distance - b.distance)[0]?.button;
}
