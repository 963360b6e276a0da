// The user's selection in the output, as places in lines rather than in the few rows that are drawn.
//
// The viewer keeps the rows in which the selection starts and ends, so the browser shows and extends it as usual.

import { element } from "./dom.js";

/**
 * @typedef {{ line: number, offset: number }} Place An offset of Infinity is the end of the line, however long.
 * @typedef {{ anchor?: Place, focus?: Place }} Ends One that is outside the output is missing.
 */

const [view, rows] = [element("output"), element("rows")];
const selection = /** @type {Selection} */ (getSelection());

const lineOf = (/** @type {Element} */ row) => Number(row.getAttribute("data-line"));
const rowOf = (/** @type {number} */ line) => rows.querySelector(`[data-line="${line}"]`);

/**
 * @param {Node | null} node
 * @param {number} offset
 * @returns {Place | undefined}
 */
function placeOf(node, offset) {
  if (!node || !view.contains(node) || !rows.lastElementChild) return undefined;
  const before = new Range();
  before.setStart(view, 0);
  before.setEnd(node, offset);
  const row = (node instanceof Element ? node : node.parentElement)?.closest(".line");
  if (!row) {
    const next = [...rows.children].find((row) => before.comparePoint(row, 0) > 0);
    return next ? { line: lineOf(next), offset: 0 } : { line: lineOf(rows.lastElementChild), offset: Infinity };
  }
  if (node === row && offset === row.childNodes.length) return { line: lineOf(row), offset: Infinity };
  // A start that is past the end leaves the range empty.
  before.setStart(row.querySelector(".text") ?? row, 0);
  return { line: lineOf(row), offset: before.toString().length };
}

/** @returns {[Node, number]} */
function pointOf(/** @type {Place} */ { line, offset }) {
  const row = rowOf(line) ?? rows;
  const walker = document.createTreeWalker(row.querySelector(".text") ?? row, NodeFilter.SHOW_TEXT);
  let rest = offset;
  for (let node; (node = walker.nextNode()) instanceof Text; rest -= node.length) {
    if (rest <= node.length) return [node, rest];
  }
  return [row, offset ? row.childNodes.length : 0];
}

/** @returns {Ends} */
export function ends() {
  const { anchorNode, anchorOffset, focusNode, focusOffset } = selection;
  return { anchor: placeOf(anchorNode, anchorOffset), focus: placeOf(focusNode, focusOffset) };
}

/** Puts the selection's ends there, unless they are there already. Their rows must be drawn. */
export function select(/** @type {Ends} */ { anchor, focus }) {
  const same = (/** @type {Place=} */ wanted, /** @type {Place=} */ found) =>
    !wanted || (wanted.line === found?.line && wanted.offset === found.offset);
  const now = ends();
  if (same(anchor, now.anchor) && same(focus, now.focus)) return;
  const [from, to] = [anchor && pointOf(anchor), focus && pointOf(focus)];
  const { anchorNode, anchorOffset, focusNode, focusOffset } = selection;
  selection.setBaseAndExtent(
    ...(from ?? [anchorNode ?? rows, anchorOffset]),
    ...(to ?? [focusNode ?? rows, focusOffset]),
  );
}

/**
 * The selected stretch of an output of so many lines, in reading order. One that runs on past the output takes it all
 * the way on that side.
 * @param {number} total
 * @returns {{ start: Place, end: Place, isInside: boolean } | undefined}
 */
export function stretch(total) {
  if (selection.isCollapsed || !total || !view.checkVisibility()) return undefined;
  // Firefox splits a selection around what cannot be selected.
  const ranges = Array.from({ length: selection.rangeCount }, (_, index) => selection.getRangeAt(index));
  const touching = ranges.filter((range) => range.intersectsNode(rows));
  const [first, last] = [touching[0], touching.at(-1)];
  if (!last) return undefined;
  const [start, end] = [placeOf(first.startContainer, first.startOffset), placeOf(last.endContainer, last.endOffset)];
  const isInside = Boolean(start && end);
  return { start: start ?? { line: 1, offset: 0 }, end: end ?? { line: total, offset: Infinity }, isInside };
}

/** @type {Place | undefined} Where the user last clicked, or began to drag. */
let clicked;

/** What a click with Shift is to extend from, if the browser has forgotten, as it does when a field is typed in. */
export const lostAnchor = () => (selection.isCollapsed || !ends().anchor ? clicked : undefined);
export const forget = () => void (clicked = undefined);

// A drag that leaves the rows ends at the nearest line in view. Otherwise it would take in every line.

/** @type {number | undefined} How far down the window a drag from the output is. */
let draggedTo;

function confine() {
  if (draggedTo === undefined || rows.contains(selection.focusNode)) return;
  const { anchor } = ends();
  if (!anchor || selection.isCollapsed) return;
  const { top } = view.getBoundingClientRect();
  const height = Math.max(top, Math.min(draggedTo, top + view.clientHeight - 1));
  const drawn = [...rows.querySelectorAll(".line:not(.aside)")];
  const row = drawn.find((row) => row.getBoundingClientRect().bottom > height) ?? drawn.at(-1);
  if (row) selection.extend(...pointOf({ line: lineOf(row), offset: lineOf(row) < anchor.line ? 0 : Infinity }));
}

view.addEventListener("mousedown", (event) => (draggedTo = event.button ? undefined : event.clientY));
addEventListener("mousemove", (event) => {
  if (draggedTo !== undefined) draggedTo = event.buttons ? event.clientY : undefined;
});
addEventListener("mouseup", () => {
  confine();
  if (draggedTo !== undefined) clicked = ends().anchor ?? clicked;
  draggedTo = undefined;
});
document.addEventListener("selectionchange", confine);
