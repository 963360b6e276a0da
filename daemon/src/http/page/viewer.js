// Shows output of any length by drawing only the rows in view.
//
// Browsers cap an element's height at some millions of pixels. Past TALLEST the scroll bar therefore stands for a
// share of the output, and the wheel and keys move `top` directly, so that every line can still be reached.

/** @import { Run } from "./api.js" */
/** @import { Gap, Line } from "./lines.js" */
import { isLive } from "./api.js";
import { arrange, button, element, link, make, paced } from "./dom.js";
import { count, size } from "./format.js";
import { Lines } from "./lines.js";

const ROW = 20;
const TALLEST = 2_000_000;
const SPARE_ROWS = 30;

const [view, sheet, rows, follow] = [element("output"), element("sheet"), element("rows"), button("follow")];
view.style.setProperty("--row", `${ROW}px`);

let lines = new Lines("");
/** @type {Run | undefined} */
let run;
/** @type {Map<number, { content: Line | Gap | undefined, row: HTMLElement }>} */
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

export function open(/** @type {Run} */ opened) {
  [run, lines, current, widest] = [opened, new Lines(opened.executionId), 0, 0];
  isFollowing = isLive(opened);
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
  await fetchLines(line, line);
  if (current !== line) return;
  draw();
  view.scrollLeft = 0;
  const match = drawn.get(line)?.row.querySelector("mark");
  if (match && match.offsetLeft + match.offsetWidth > view.clientWidth) {
    view.scrollLeft = match.offsetLeft - view.clientWidth / 2;
  }
}

/**
 * @param {number} first
 * @param {number} last
 */
function fetchLines(first, last) {
  return Promise.all(lines.lacking(first, last).map((index) => lines.fetch(index)));
}

/** The first and last line to draw, for a view this far down in so many lines. */
function span(/** @type {number} */ from, /** @type {number} */ most) {
  const last = Math.min(Math.ceil((from + view.clientHeight) / ROW) + SPARE_ROWS, most);
  return [Math.max(Math.floor(from / ROW) + 1 - SPARE_ROWS, 1), last];
}

// New lines are fetched before the view moves on to them, so that following does not flicker.
const load = paced(10, async () => {
  const [source, wanted] = [lines, Math.max(run?.lines ?? 0, total)];
  const [first, last] = span(isFollowing ? Math.max(wanted * ROW - view.clientHeight, 0) : top, wanted);
  if (wanted) await fetchLines(first, last);
  if (source !== lines) return;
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

function draw() {
  const [first, last] = span(top, total);
  const earlier = drawn;
  drawn = new Map();
  for (let number = first; number <= last; number += 1) {
    const [content, known] = [lines.at(number), earlier.get(number)];
    const isSame = known && known.content === content && !(content && "firstLine" in content);
    const row = isSame ? known.row : newRow(number, content);
    row.classList.toggle("current", number === current);
    drawn.set(number, { content, row });
  }
  const children = [...drawn.values()].map(({ row }) => row);
  arrange(rows, children);
  rows.style.top = `${(first - 1) * ROW + (isScaled() ? placed - top : 0)}px`;
  // Otherwise the view would jump sideways when a long line leaves it.
  if (rows.offsetWidth > Math.max(widest, view.clientWidth)) sheet.style.minWidth = `${(widest = rows.offsetWidth)}px`;
  follow.hidden = isFollowing || !run || !isLive(run);
  if (total && lines.lacking(first, last).length) load();
}

/**
 * @param {number} number
 * @param {Line | Gap | undefined} content
 */
function newRow(number, content) {
  const text = make("span", "");
  const row = make("div", "line", text);
  row.dataset.line = String(number);
  if (content && "parts" in content) {
    // A stored line that moves the cursor has several rows, but only the height of one.
    const parts = content.parts.map((part) => part.replaceAll("\n", " ↵ "));
    text.append(...parts.map((part, index) => (index % 2 ? make("mark", "", part) : part)));
    if (content.wholeBytes) text.prepend(make("span", "note", `[part of ${size(content.wholeBytes)}; see Download] `));
  } else if (content) {
    const { firstLine, lastLine, bytes } = content;
    row.classList.add("unstored");
    if (number === Math.max(firstLine, Math.min(firstInView() + 1, lastLine))) {
      const note = `Lines ${count(firstLine)}–${count(lastLine)} (${size(bytes)}) were not stored. `;
      const skip = link("Skip", () => goTo(lastLine + 1));
      text.append(make("span", "note", note), skip);
    }
  }
  return row;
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
  const page = view.clientHeight - ROW;
  const [line, space] = [event.metaKey ? Infinity : ROW, event.shiftKey ? -page : page];
  const moves = { ArrowDown: line, ArrowUp: -line, PageDown: page, PageUp: -page, " ": space };
  const distance = { ...moves, End: Infinity, Home: -Infinity }[event.key];
  if (!distance || event.target !== view) return;
  event.preventDefault();
  move(top + distance);
});
follow.addEventListener("click", () => {
  move(Infinity);
  view.focus();
});
new ResizeObserver(() => resize(total)).observe(view);
