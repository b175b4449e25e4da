// The stretch of time that the slider and the timeline share.

export const DAY = 86_400_000;

const STEPS_IN_DAYS = [1, 2, 7, 14];
const STEPS_IN_MONTHS = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 12000, 24000];

export const changeTimes = (facts) => facts.flatMap((fact) => [fact.start, fact.end]).filter(Number.isFinite);

export function scaleFor(facts, span) {
  const times = changeTimes(facts).sort((a, b) => a - b);
  if (!times.length) times.push(Date.now());
  let [first, last] = [times[0], times.at(-1)];
  if (span === "fit" && times.length > 4) {
    // One birth date must not squeeze a year of conversation into a corner.
    const [low, high] = [0.2, 0.8].map((share) => times[Math.round(share * (times.length - 1))]);
    const reach = 1.5 * Math.max(high - low, 30 * DAY);
    [first, last] = [times.find((t) => t >= low - reach), times.findLast((t) => t <= high + reach)];
  } else if (Number(span)) {
    last = times.findLast((time) => time <= Date.now()) ?? last;
    first = last - Number(span) * DAY;
  }
  const length = Math.max(last - first, 7 * DAY);
  const start = Math.floor((first - 0.05 * length) / DAY) * DAY;
  const end = Math.ceil((first + 1.15 * length) / DAY) * DAY;
  const share = (time) => Math.min(1, Math.max(0, (time - start) / (end - start)));
  return { start, end, share };
}

/** At most about `most` round dates within a scale, each with its label. */
export function ticks({ start, end }, most) {
  const gap = (end - start) / DAY / most;
  const days = STEPS_IN_DAYS.find((step) => step >= gap);
  const months = STEPS_IN_MONTHS.find((step) => step * 30.4 >= gap) ?? STEPS_IN_MONTHS.at(-1);
  const nth = days ? (n) => start + n * days * DAY : monthly(new Date(start).getUTCFullYear(), months);
  const found = [];
  for (let n = 0; nth(n) < end; n++) {
    if (nth(n) <= start) continue;
    const [, date, month, year] = new Date(nth(n)).toUTCString().split(" ");
    let label = month === "Jan" || !found.length ? `${month} ${year}` : month;
    if (days) label = `${Number(date)} ${month}`;
    else if (months >= 12) label = year;
    found.push({ time: nth(n), label });
  }
  return found;
}

function monthly(year, months) {
  const roundYear = year - (year % Math.ceil(months / 12));
  return (n) => Date.UTC(roundYear, n * months);
}
