// Copies selected output from the lines themselves, since the browser would copy only the rows that are drawn.

/** @import { Line } from "./lines.js" */
/** @import { Place } from "./selection.js" */
import { Failure, explain, pathOf, request, whyBrokenOff } from "./api.js";
import { element, setText } from "./dom.js";
import { counted, size } from "./format.js";
import * as selection from "./selection.js";
import * as viewer from "./viewer.js";

/** More than this freezes the browser, and then whatever it is pasted into. */
const MOST_BYTES = 20_000_000;
const NOTICE_TIME = 4000;

/** The copy under way, which the next one replaces. */
let copying = new AbortController();
let noticeTimer = 0;

/**
 * @param {string} text
 * @param {number} [time] after which it goes
 */
function tell(text, time) {
  clearTimeout(noticeTimer);
  setText(element("copied"), text);
  if (time) noticeTimer = setTimeout(() => tell(""), time);
}

/**
 * The text, if the page holds all of it.
 * @param {Place} start
 * @param {Place} end
 */
function heldText(start, end) {
  const texts = [];
  for (let number = start.line; number <= end.line; number += 1) {
    const line = viewer.lineAt(number);
    const [from, to] = [number === start.line ? start.offset : 0, number === end.line ? end.offset : Infinity];
    if (to > 0 && (!line || (line.wholeBytes && (start.line < end.line || to === Infinity)))) return undefined;
    texts.push(line?.parts.join("").slice(from, to) ?? "");
  }
  return texts.join("\n");
}

/**
 * @param {string} id
 * @param {Place} start
 * @param {Place} end
 * @param {AbortSignal} signal
 */
async function fetchedText(id, start, end, signal) {
  const [first, last] = [viewer.lineAt(start.line), viewer.lineAt(end.line)];
  const read = (/** @type {number} */ from, /** @type {number} */ to) => readLines(id, from, to, signal);
  if (start.line === end.line) return cut(await read(start.line, end.line), first, start.offset, end.offset);
  const [head, middle, tail] = await Promise.all([
    read(start.line, start.line),
    read(start.line + 1, end.line - 1),
    end.offset ? read(end.line, end.line) : "",
  ]);
  return `${cut(head, first, start.offset, Infinity)}\n${middle}${cut(tail, last, 0, end.offset)}`;
}

/**
 * A piece of a whole line, by offsets into the part of it that is shown.
 * @param {string} whole
 * @param {Line | undefined} line
 * @param {number} from
 * @param {number} to
 */
function cut(whole, line, from, to) {
  const shownAt = Math.max(whole.indexOf(line?.parts.join("") ?? ""), 0);
  return whole.replace(/\r?\n$/, "").slice(from && shownAt + from, shownAt + to);
}

/**
 * @param {string} id
 * @param {number} startLine
 * @param {number} endLine
 * @param {AbortSignal} signal
 */
async function readLines(id, startLine, endLine, signal) {
  if (startLine > endLine) return "";
  const reader = (await request(`${pathOf(id)}/output`, { query: { startLine, endLine }, signal })).body?.getReader();
  const decoder = new TextDecoder();
  let [text, bytes] = ["", 0];
  for (;;) {
    const chunk = (await reader?.read().catch(() => whyBrokenOff(id)))?.value;
    if (!chunk) return text;
    bytes += chunk.length;
    if (bytes > MOST_BYTES) throw new Failure(413, `The selection is over ${size(MOST_BYTES)}. Download has it all.`);
    text += decoder.decode(chunk, { stream: true });
  }
}

/**
 * @param {Place} start
 * @param {Place} end
 * @param {string} amount
 */
async function copyFetched(start, end, amount) {
  const control = (copying = new AbortController());
  tell(`Copying ${amount}…`);
  const text = fetchedText(viewer.runId(), start, end, control.signal);
  const blob = text.then((text) => new Blob([text], { type: "text/plain" }));
  // The clipboard is promised the text while the key press still counts as the user's leave to write there.
  const writing = navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
  const [read, written] = await Promise.allSettled([blob, writing]);
  if (control.signal.aborted) return;
  control.abort();
  if (read.status === "rejected") tell(`Nothing was copied. ${explain(read.reason)}`, 2 * NOTICE_TIME);
  else if (written.status === "rejected") tell("Nothing was copied. The browser did not allow it.", 2 * NOTICE_TIME);
  else tell(`Copied ${amount}.`, NOTICE_TIME);
}

document.addEventListener("copy", (event) => {
  copying.abort();
  tell("");
  const found = document.activeElement instanceof HTMLInputElement ? undefined : selection.stretch(viewer.lineCount());
  if (!found) return;
  const { start, end, isInside } = found;
  // A selection that also takes in other parts of the page is the browser's to copy, if it can do that in full.
  if (!isInside && viewer.hasDrawn(start.line, end.line)) return;
  event.preventDefault();
  const lines = Math.max(end.line - start.line + (end.offset ? 1 : 0), 1);
  const [text, amount] = [heldText(start, end), counted(lines, "line")];
  if (text === undefined) return void copyFetched(start, end, amount);
  event.clipboardData?.setData("text/plain", text);
  if (lines > 1) tell(`Copied ${amount}.`, NOTICE_TIME);
});
