// Runs, failures and net bytes saved over time. Pointing at a bar shows that period's figures.

import { json } from "./api.js";
import { choose, chosen, element, make, paced, setText } from "./dom.js";
import { count, size } from "./format.js";

/** @typedef {{ start: string, runs: number, failures: number, savedBytes: number }} Period */

const SPAN = "shellkeep-span";
/** @type {Intl.DateTimeFormatOptions} */
const CLOCK = { hour: "numeric", minute: "2-digit" };
/** @type {Record<string, { title: string, bars: number, seconds: number, time: Intl.DateTimeFormatOptions }>} */
const SPANS = {
  hour: { title: "Last hour", bars: 20, seconds: 180, time: CLOCK },
  day: { title: "Last 24 hours", bars: 24, seconds: 3600, time: { weekday: "short", ...CLOCK } },
  month: { title: "Last 30 days", bars: 30, seconds: 86_400, time: { month: "short", day: "numeric" } },
};
const MEASURES = /** @type {const} */ ([
  { key: "runs", name: "Runs", word: count, hint: "Runs that have ended, refusals included" },
  { key: "failures", name: "Failures", word: count, hint: "Runs that failed, timed out or were lost" },
  { key: "savedBytes", name: "Net saved", word: size, hint: "Output, less replies and what agents fetched later" },
]);

const choice = element("span");
const figures = MEASURES.map((measure) => {
  const [total, bars] = [make("strong", "", "–"), make("div", "bars")];
  const caption = make("figcaption", "", measure.name, total);
  caption.title = measure.hint;
  bars.role = "img";
  bars.ariaLabel = measure.name;
  bars.addEventListener("pointermove", ({ target }) => {
    point([...bars.children].findIndex((bar) => target instanceof Node && bar.contains(target)));
  });
  bars.addEventListener("pointerleave", () => point(-1));
  element("charts").append(make("figure", measure.key, caption, bars));
  return { ...measure, total, bars };
});

/** @type {(Period & { label: string })[]} */
let periods = [];
let [title, pointed] = ["", -1];

export const refresh = paced(400, async () => {
  const span = SPANS[chosen(choice)];
  const [length, offset] = [span.seconds * 1000, new Date().getTimezoneOffset() * 60_000];
  const first = (Math.floor((Date.now() - offset) / length) - span.bars + 1) * length + offset;
  /** @type {Period[]} */
  const found = await json("/api/activity", { query: { since: new Date(first).toISOString(), seconds: span.seconds } });
  title = span.title;
  periods = Array.from({ length: span.bars }, (_, index) => {
    const start = new Date(first + index * length);
    const period = found.find((period) => Date.parse(period.start) === start.getTime());
    return { start: "", runs: 0, failures: 0, savedBytes: 0, ...period, label: start.toLocaleString([], span.time) };
  });
  draw();
});

function draw() {
  for (const { key, name, word, bars } of figures) {
    const values = periods.map((period) => period[key]);
    const lowest = Math.min(0, ...values);
    const range = Math.max(0, ...values) - lowest || 1;
    const columns = values.map((value) => {
      const bar = make("i", value < 0 ? "negative" : value ? "" : "zero");
      bar.style.bottom = `${((Math.min(value, 0) - lowest) / range) * 100}%`;
      bar.style.height = `${(Math.abs(value) / range) * 100}%`;
      return make("div", "", bar);
    });
    bars.replaceChildren(...columns);
    const described = periods.filter((period) => period[key]).map((period) => `${period.label}: ${word(period[key])}`);
    bars.ariaLabel = `${name}. ${described.join("; ") || "None"}`;
  }
  point(pointed);
}

/** @param {number} index of a period, or -1 for all of them */
function point(index) {
  pointed = index;
  const period = periods[index];
  setText(element("chart-title"), period?.label ?? title);
  for (const { key, word, total, bars } of figures) {
    setText(total, word(period?.[key] ?? periods.reduce((sum, period) => sum + period[key], 0)));
    [...bars.children].forEach((bar, at) => bar.classList.toggle("pointed", at === index));
  }
}

choose(choice, localStorage.getItem(SPAN));
choice.addEventListener("change", () => {
  localStorage.setItem(SPAN, chosen(choice));
  refresh();
});
