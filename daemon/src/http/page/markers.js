// Makes links of the markers by which a reply points at stored lines.

/** @import { Line } from "./lines.js" */
import { Failure, json, pathOf } from "./api.js";
import { link } from "./dom.js";
import { literal } from "./format.js";
import * as viewer from "./viewer.js";

/**
 * @typedef {object} Marker
 * @property {number} start of its link in the reply
 * @property {string} label
 * @property {string} wording The label with what comes before it, by which to know it in the output.
 */

const LINES = String.raw`lines? \d+(?:-\d+)?`;
const LIST = "(?:same error as|errors like that of) .*?|other failures|the same|similar|others";
/** As compress/plan, compress/capture, output/ and report/ word them. The one group of each becomes the link. */
const FORMS = [
  String.raw`(\[${LINES} (?:omitted|abridged)\])`,
  // In a JSON reply, a line ends in a backslash and an n.
  String.raw` (\[${LINES}\])(?=$|\\n)`,
  String.raw`(\[line \d+: \d+ bytes omitted\])`,
  String.raw`(\[${LINES} (?:were not stored|\([^()\n]+\) [a-z ]+(?=: not stored, )): [^[\]\n]+\])`,
  String.raw`(\[to read on, start at line \d+\])`,
  String.raw`\[(?:${LIST})(?:,|: \d+ more,) in (${LINES})(?=[,:\]])`,
  String.raw`(?:\) at|[:;] more from) (line \d+)(?=[;\]])(?<=^\[[^[\]\n]*\. Not shown in full:.*)`,
  String.raw`\[(line \d+)(?= matches: | of \d+ is cut here; )`,
];
const MARKER = new RegExp(FORMS.join("|"), "gm");
/** The wordings of one search, which must stay under the daemon's limit for a pattern. */
const [LONGEST_WORDING, LONGEST_PATTERN] = [60, 900];

/** @returns {Marker[]} */
export function findMarkers(/** @type {string} */ reply) {
  return [...reply.matchAll(MARKER)].map((found) => {
    const label = found.slice(1).find(Boolean) ?? "";
    const wording = [...found[0]].slice(-LONGEST_WORDING).join("");
    return { start: found.index + found[0].length - label.length, label, wording };
  });
}

/**
 * @param {string} id of the run
 * @param {HTMLElement[]} replies that hold only their text
 */
export async function linkMarkers(id, replies) {
  const markers = replies.map((reply) => findMarkers(reply.textContent));
  const own = new Set(markers.flat().map(({ wording }) => wording));
  try {
    for (const batch of batches([...own])) {
      if (!replies[0].isConnected) return;
      for (const wording of await printed(id, batch)) own.delete(wording);
    }
  } catch (error) {
    // Their form is then all there is to go by.
    if (!(error instanceof Failure)) throw error;
  }
  replies.forEach((reply, index) => {
    for (const { start, label } of markers[index].filter(({ wording }) => own.has(wording)).reverse()) {
      const text = /** @type {Text} */ (reply.firstChild).splitText(start);
      text.splitText(label.length);
      text.replaceWith(link(label, () => viewer.goTo(Number(/lines? (\d+)/.exec(label)?.[1]))));
    }
  });
}

const patternOf = (/** @type {string[]} */ wordings) => wordings.map(literal).join("|");

function* batches(/** @type {string[]} */ wordings) {
  const fits = (/** @type {string[]} */ some) => new TextEncoder().encode(patternOf(some)).length <= LONGEST_PATTERN;
  while (wordings.length) {
    let count = 1;
    while (count < wordings.length && fits(wordings.slice(0, count + 1))) count += 1;
    yield wordings.splice(0, count);
  }
}

/**
 * Those of the wordings that the program printed itself, which makes them no markers. In a vast output, this looks only
 * as far as one search gets in its time.
 * @param {string} id
 * @param {string[]} wordings
 */
async function printed(id, wordings) {
  let [unseen, startLine] = [wordings, 1];
  // Each round finds at least one, unless the output has it only in another case.
  for (let round = 0; round < wordings.length && unseen.length; round += 1) {
    const search = patternOf(unseen);
    /** @type {{ lines: number[] }} */
    const matches = await json(`${pathOf(id)}/matches`, { query: { search, startLine, limit: 1 } });
    if (!matches.lines.length) break;
    /** @type {{ lines: Line[] }} */
    const { lines } = await json(`${pathOf(id)}/lines`, { query: { search, startLine: matches.lines[0] } });
    const text = lines.map(({ parts }) => parts.join("")).join("\n");
    unseen = unseen.filter((wording) => !text.includes(wording));
    startLine = (lines.at(-1)?.number ?? matches.lines[0]) + 1;
  }
  return wordings.filter((wording) => !unseen.includes(wording));
}
