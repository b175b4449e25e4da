// The as-of slider, over a chart of when facts opened and closed. A date means the end of that day in UTC.

import { byId, fill, h, percent } from "./dom.js";
import { day } from "./facts.js";
import { DAY, changeTimes, scaleFor, ticks } from "./scale.js";
import { moment, state, update, watch } from "./state.js";

const COLUMNS = 90;
const [slider, date] = [byId("slider"), byId("date")];
let scale = scaleFor([], "fit");

const dayNumber = (time) => Math.floor(time / DAY);
const goTo = (number) => update({ asOf: (number + 1) * DAY - 1 });

/** The labelled dates of the axis, which the timeline continues as grid lines. */
export const axisTicks = (shown) =>
  ticks(shown, Math.max(2, slider.clientWidth / 75)).filter(({ time }) => shown.share(time) < 0.95);

/** Move to the next (1) or previous (-1) day on which a fact opened or closed. */
export function step(direction) {
  const today = dayNumber(moment());
  const days = changeTimes(state.facts ?? [])
    .map(dayNumber)
    .sort((a, b) => direction * (a - b));
  const next = days.find((number) => direction * (number - today) > 0);
  if (next !== undefined) goTo(next);
}

function drawAxis() {
  scale = scaleFor(state.facts ?? [], state.span);
  const counts = Array(COLUMNS).fill(0);
  for (const time of changeTimes(state.facts ?? [])) {
    if (scale.start <= time && time < scale.end) counts[Math.floor(scale.share(time) * COLUMNS)]++;
  }
  const most = Math.max(1, ...counts);
  fill(
    byId("activity"),
    counts.map((each) => h("i", { vars: { height: percent(Math.sqrt(each / most)) } })),
  );
  fill(
    byId("ticks"),
    axisTicks(scale).map(({ time, label }) =>
      h("span", { vars: { left: percent(scale.share(time)) } }, label),
    ),
  );
  Object.assign(slider, { min: dayNumber(scale.start) - 1, max: dayNumber(scale.end) - 1 });
  showMoment();
}

function showMoment() {
  const iso = new Date(moment()).toISOString().slice(0, 10);
  slider.value = dayNumber(moment());
  slider.setAttribute("aria-valuetext", day(iso));
  if (document.activeElement !== date) date.value = iso;
  byId("now").disabled = state.asOf === null;
  byId("now").textContent = state.asOf === null ? "now" : "Back to now";
}

slider.addEventListener("input", () => goTo(slider.valueAsNumber));
date.addEventListener(
  "input",
  () => date.value && date.validity.valid && goTo(dayNumber(date.valueAsNumber)),
);
date.addEventListener("blur", showMoment);
byId("now").addEventListener("click", () => update({ asOf: null }));
new ResizeObserver(drawAxis).observe(slider);
watch(["facts", "span"], drawAxis);
watch(["asOf"], showMoment);
