// All that agents were sent about the open run, oldest first, and what that saved.

/** @import { Run } from "./api.js" */
import { explain, isLive, json, pathOf } from "./api.js";
import { element, make, paced, setText } from "./dom.js";
import * as format from "./format.js";
import { linkMarkers } from "./markers.js";
import { neverRan } from "./outcome.js";

/** @typedef {{ sentAt: string | null, text: string }} Reply */

/** The daemon gives so many at a time. */
const PAGE = 100;

const list = element("replies");

/** @type {Run | undefined} */
let run;
let shown = nothingYet();

function nothingYet() {
  return { count: 0, lines: 0, bytes: 0, isLoaded: false, hasGrown: false, failure: "" };
}

/** Whether the run was last fetched before its replies were counted. */
export const isAheadOfSavings = () => shown.hasGrown || Boolean(shown.count && run && !isLive(run) && !run.shownBytes);

export function open(/** @type {Run} */ opened) {
  shown = nothingYet();
  list.replaceChildren();
  update(opened);
}

export function update(/** @type {Run} */ latest) {
  [run, shown.hasGrown] = [latest, false];
  draw();
  refresh();
}

export const refresh = paced(30, async () => {
  if (!run || neverRan(run)) return;
  const [id, asked] = [run.executionId, shown];
  try {
    /** @type {Reply[]} */
    const replies = await json(`${pathOf(id)}/replies`, { query: { skip: asked.count } });
    if (asked !== shown) return;
    append(id, replies);
    shown.failure = "";
    if (replies.length === PAGE) refresh();
    else shown.isLoaded = true;
  } catch (error) {
    asked.failure = explain(error);
  }
  draw();
});

/**
 * @param {string} id
 * @param {Reply[]} replies
 */
function append(id, replies) {
  if (!replies.length) return;
  const follows = shown.isLoaded && shown.count > 0 && list.scrollTop + list.clientHeight > list.scrollHeight - 2;
  const texts = replies.map(({ sentAt, text }) => {
    const [lines, bytes] = [text.trimEnd().split("\n").length, new Blob([text]).size];
    Object.assign(shown, { count: shown.count + 1, lines: shown.lines + lines, bytes: shown.bytes + bytes });
    const facts = [sentAt && format.clock(sentAt, run?.startedAt), format.size(bytes)].filter(Boolean);
    const heading = make("h3", "", `Reply ${shown.count}`, make("span", "", facts.join(" · ")));
    const pre = make("pre", "", text);
    list.append(make("div", "reply", heading, pre));
    return pre;
  });
  shown.hasGrown = shown.isLoaded;
  if (follows) list.scrollTop = list.scrollHeight;
  linkMarkers(id, texts);
}

function draw() {
  if (!run) return;
  const { count, lines, bytes, isLoaded, failure } = shown;
  const none = isLive(run) ? "The agent has had no reply yet." : "No reply is stored for this run.";
  const amount = count > 1 ? `${format.count(count)} replies` : format.counted(lines, "line");
  list.hidden = !count;
  element("no-reply").hidden = Boolean(count && (isLoaded || !failure));
  setText(element("no-reply"), failure || (isLoaded ? none : ""));
  setText(element("reply-size"), count ? `${amount} · ${format.size(bytes)}` : "");
  showSavings(run);
}

function showSavings(/** @type {Run} */ { rawBytes, shownBytes, fetchedBytes, savedBytes }) {
  if (!shown.count) return setText(element("savings"), "");
  if (!shownBytes) return setText(element("savings"), "Savings are counted once the run is stored.");
  const share = `${Math.floor((savedBytes / rawBytes) * 100)}%`;
  const net = savedBytes > 0 ? `${format.size(savedBytes)} saved (${share})` : "Nothing saved";
  const words = net + (fetchedBytes ? `, after ${format.size(fetchedBytes)} fetched later` : "");
  if (words === element("savings").textContent) return;
  const read = make("i", "");
  read.style.width = `${Math.min((shownBytes + fetchedBytes) / (rawBytes || 1), 1) * 100}%`;
  element("savings").replaceChildren(make("span", "meter", read), words);
}
