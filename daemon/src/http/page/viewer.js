// Shows output of any length by drawing only the rows in view.
//
// Browsers cap an element's height at some millions of pixels. Past TALLEST the scroll bar therefore stands for a
// share of the output, and the wheel and keys move `top` directly, so that every line can still be reached.

/** @import { Run } from "./api.js" */
import { explain, isLive } from "./api.js";
import { arrange, button, element, paced, setText } from "./dom.js";
import { LineRow } from "./line.js";
import { Lines } from "./lines.js";
import * as selection from "./selection.js";

const ROW = 20;
const TALLEST = 2_000_000;
const SPARE_ROWS = 30;

const [view, sheet, rows, follow] = [element("output"), element("sheet"), element("rows"), button("follow")];
view.style.setProperty("--row", `${ROW}px`);

let lines = new Lines("");
/** @type {Run | undefined} */
let run;
/** @type {Map<number, LineRow>} The rows in and near the view, and those in which the selection starts and ends. */
let drawn = new Map();
/** How far down the view would be if every line had its height. */
let top = 0;
/** The scroll position that stands for `top`. */
let placed = 0;
let [total, current, widest, isFollowing] = [0, 0, 0, false];

const isScaled = () => total * ROW > TALLEST;
const lowestTop = () => Math.max(total * ROW - view.clientHeight, 0);
const lowestScroll = () => Math.max(view.scrollHeight - view.clientHeight, 1);
const firstInView = () => Math.floor(top / ROW) + 1;

export const runId = () => lines.id;
export const lineCount = () => total;

/** A line that the page holds, as the user sees it. */
export function lineAt(/** @type {number} */ number) {
  const content = drawn.get(number)?.content ?? lines.at(number);
  return content && "parts" in content ? content : undefined;
}

/**
 * @param {number} first
 * @param {number} last
 */
export function hasDrawn(first, last) {
  return [...drawn.keys()].filter((number) => first <= number && number <= last).length === last - first + 1;
}

export function open(/** @type {Run} */ opened) {
  [run, lines, current, widest] = [opened, new Lines(opened.executionId), 0, 0];
  isFollowing = isLive(opened);
  drawn.clear();
  selection.forget();
  rows.replaceChildren();
  setText(element("unread"), "");
  sheet.style.minWidth = "";
  view.scrollLeft = top = 0;
  resize(opened.lines);
}

export function update(/** @type {Run} */ latest) {
  if (latest.bytes !== run?.bytes) lines.outdate();
  run = latest;
  load();
}

export function mark(/** @type {string} */ pattern) {
  lines.mark(pattern);
  draw();
}

/** Singles out no line. */
export function leaveLine() {
  current = 0;
  draw();
}

/** A search of a live run can find a line before the view has heard of it. */
export function goToMatch(/** @type {number} */ number) {
  if (number > total) {
    lines.outdate();
    resize(number);
  }
  return goTo(number);
}

/** Brings a line into view and singles it out. */
export async function goTo(/** @type {number} */ number) {
  const line = Math.max(1, Math.min(number, total));
  const above = (line - 1) * ROW - top;
  [current, isFollowing] = [line, false];
  place(above < 0 || above > view.clientHeight - 2 * ROW ? (line - 1) * ROW - view.clientHeight / 3 : top);
  if (!(await fetchLines(line, line)) || current !== line) return;
  draw();
  view.scrollLeft = 0;
  const match = drawn.get(line)?.element.querySelector("mark");
  if (match && match.offsetLeft + match.offsetWidth > view.clientWidth) {
    view.scrollLeft = match.offsetLeft - view.clientWidth / 2;
  }
}

/**
 * Returns whether the lines have come, and otherwise tells the user why not.
 * @param {number} first
 * @param {number} last
 */
async function fetchLines(first, last) {
  const source = lines;
  const fetches = source.lacking(first, last).map((index) => source.fetch(index));
  const failure = await Promise.all(fetches).then(() => "", explain);
  if (source === lines) setText(element("unread"), failure);
  return source === lines && !failure;
}

/** The first and last line to draw, for a view this far down in so many lines. */
function span(/** @type {number} */ from, /** @type {number} */ most) {
  const last = Math.min(Math.ceil((from + view.clientHeight) / ROW) + SPARE_ROWS, most);
  return [Math.max(Math.floor(from / ROW) + 1 - SPARE_ROWS, 1), last];
}

// New lines are fetched before the view moves on to them, so that following does not flicker.
const load = paced(10, async () => {
  const wanted = Math.max(run?.lines ?? 0, total);
  const [first, last] = span(isFollowing ? Math.max(wanted * ROW - view.clientHeight, 0) : top, wanted);
  if (!wanted || !(await fetchLines(first, last))) return;
  if (wanted <= total) draw();
  else resize(wanted);
});

function resize(/** @type {number} */ length) {
  total = length;
  sheet.style.height = `${Math.min(total * ROW, TALLEST)}px`;
  view.style.setProperty("--digits", String(Math.max(String(total).length, 2)));
  place(isFollowing ? Infinity : top);
}

function place(/** @type {number} */ wanted) {
  top = Math.round(Math.max(0, Math.min(wanted, lowestTop())));
  view.scrollTop = isScaled() ? (top / lowestTop()) * lowestScroll() : top;
  placed = view.scrollTop;
  draw();
}

/** Moves the view at the user's wish. */
function move(/** @type {number} */ wanted) {
  isFollowing = wanted >= lowestTop() - 1;
  place(wanted);
}

/** @param {selection.Ends} ends of the selection, which stays there whatever happens to the rows */
function draw(ends = selection.ends()) {
  const [first, last] = span(top, total);
  const near = Array.from({ length: last - first + 1 }, (_, index) => first + index);
  const numbers = new Set([...near, ...[ends.anchor, ends.focus].flatMap((end) => end?.line ?? [])]);
  const earlier = drawn;
  drawn = new Map([...numbers].sort((a, b) => a - b).map((line) => [line, earlier.get(line) ?? new LineRow(line)]));
  for (const [number, row] of drawn) {
    const [content, isAside] = [lines.at(number) ?? row.content, number < first || number > last];
    const gap = content && "firstLine" in content ? content : undefined;
    const describesGap = gap && number === Math.max(gap.firstLine, Math.min(firstInView() + 1, gap.lastLine));
    row.show(content, describesGap && !isAside ? goTo : undefined);
    row.element.classList.toggle("current", number === current && !isAside);
    row.element.classList.toggle("aside", isAside);
  }
  const children = [...drawn.values()].map((row) => row.element);
  arrange(rows, children);
  selection.select(ends);
  rows.style.top = `${(first - 1) * ROW + (isScaled() ? placed - top : 0)}px`;
  // Otherwise the view would jump sideways when a long line leaves it.
  if (rows.offsetWidth > Math.max(widest, view.clientWidth)) sheet.style.minWidth = `${(widest = rows.offsetWidth)}px`;
  follow.hidden = isFollowing || !run || !isLive(run);
  if (total && lines.lacking(first, last).length) load();
}

view.addEventListener("scroll", () => {
  if (view.scrollTop === placed || !view.clientHeight) return;
  placed = view.scrollTop;
  const share = placed > lowestScroll() - 1 ? 1 : placed / lowestScroll();
  top = isScaled() ? Math.round(share * lowestTop()) : placed;
  isFollowing = share === 1;
  draw();
});
view.addEventListener(
  "wheel",
  (event) => {
    if (!isScaled() || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    const unit = [1, ROW, view.clientHeight][event.deltaMode];
    view.scrollLeft += event.deltaX * unit;
    move(top + event.deltaY * unit);
  },
  { passive: false },
);
view.addEventListener("keydown", (event) => {
  if (event.key.toLowerCase() === "a" && (event.ctrlKey || event.metaKey) && !event.altKey && !event.shiftKey) {
    event.preventDefault();
    return draw({ anchor: { line: 1, offset: 0 }, focus: { line: total, offset: Infinity } });
  }
  const page = view.clientHeight - ROW;
  const [line, space] = [event.metaKey ? Infinity : ROW, event.shiftKey ? -page : page];
  const moves = { ArrowDown: line, ArrowUp: -line, PageDown: page, PageUp: -page, " ": space };
  const distance = { ...moves, End: Infinity, Home: -Infinity }[event.key];
  if (!distance || event.target !== view) return;
  event.preventDefault();
  move(top + distance);
});
view.addEventListener("mousedown", ({ shiftKey }) => {
  const anchor = shiftKey && selection.lostAnchor();
  if (anchor) draw({ anchor, focus: anchor });
});
// Text cannot be selected while it moves.
view.addEventListener("mousedown", ({ target, button }) => {
  if (button || target === view || !isFollowing) return;
  isFollowing = false;
  draw();
});
follow.addEventListener("click", () => {
  move(Infinity);
  view.focus();
});
new ResizeObserver(() => resize(total)).observe(view);
