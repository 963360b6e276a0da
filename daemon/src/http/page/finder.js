// Finds text in the open run's output, and goes to a line. The daemon does the searching.

/** @import { Run } from "./api.js" */
import { Failure, json } from "./api.js";
import { button, element, input, paced, setText } from "./dom.js";
import { count } from "./format.js";
import * as viewer from "./viewer.js";

/** The search pauses when it is this many matches ahead of the user. */
const LOOKAHEAD = 100_000;

const [field, found, regex, lineField] = [input("find"), element("found"), button("regex"), input("go-to")];

/** @type {Run | undefined} */
let run;
let search = newSearch();

function newSearch() {
  const literal = field.value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const pattern = regex.ariaPressed === "true" ? field.value : literal;
  return { pattern, matches: /** @type {number[]} */ ([]), index: -1, nextLine: 1, isDone: false, problem: "" };
}

/**
 * @param {Run} opened
 * @param {string} text to look for at once
 */
export function open(opened, text) {
  run = opened;
  field.value = text;
  if (text) regex.ariaPressed = "false";
  lineField.value = "";
  restart();
}

export function update(/** @type {Run} */ latest) {
  const hasGrown = latest.bytes !== run?.bytes;
  run = latest;
  if (hasGrown) advance();
}

function restart() {
  search = newSearch();
  if (!search.pattern) viewer.mark("");
  show();
  advance();
}

const advance = paced(30, async () => {
  const [asked, known] = [search, run];
  if (!known || !asked.pattern || asked.problem || asked.matches.length - asked.index > LOOKAHEAD) return;
  const query = { search: asked.pattern, startLine: asked.nextLine, limit: LOOKAHEAD };
  /** @type {{ lines: number[], nextLine: number | null }} */
  const answer = await json(`/api/executions/${known.executionId}/matches`, { query }).catch((error) => {
    if (!(error instanceof Failure && error.status === 400)) throw error;
    asked.problem = error.message;
    return { lines: [], nextLine: null };
  });
  if (asked !== search) return;
  if (search.index < 0) viewer.mark(search.problem ? "" : search.pattern);
  const last = search.matches.at(-1) ?? 0;
  search.matches = search.matches.concat(answer.lines.filter((line) => line > last));
  // The last line of a live run may be unfinished, so it is searched again.
  search.nextLine = answer.nextLine ?? Math.max(known.lines, 1);
  search.isDone = answer.nextLine === null;
  if (search.index < 0) step(1);
  show();
  if (!search.isDone) advance();
});

/** Goes to the next match, or with -1 to the one before. */
export function step(/** @type {number} */ direction) {
  const { length } = search.matches;
  const index = search.index + direction;
  if (!length || (!search.isDone && (index < 0 || index >= length))) return;
  search.index = (index + length) % length;
  viewer.goToMatch(search.matches[search.index]);
  show();
  if (!search.isDone) advance();
}

function show() {
  const { pattern, matches, index, isDone, problem } = search;
  const position = `${count(index + 1)} of ${count(matches.length)}${isDone ? "" : "+"}`;
  const without = problem ? "Invalid pattern" : isDone ? "No match" : "Searching…";
  setText(found, !pattern ? "" : matches.length ? position : without);
  field.ariaInvalid = String(Boolean(problem));
  field.title = found.title = problem;
  button("previous").disabled = button("next").disabled = !matches.length;
}

field.addEventListener("input", restart);
field.addEventListener("keydown", (event) => {
  if (event.key === "Enter") step(event.shiftKey ? -1 : 1);
});
regex.addEventListener("click", () => {
  regex.ariaPressed = String(regex.ariaPressed !== "true");
  restart();
});
button("next").addEventListener("click", () => step(1));
button("previous").addEventListener("click", () => step(-1));
lineField.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  const digits = lineField.value.replace(/[\s,._']/g, "");
  lineField.ariaInvalid = String(!/^\d+$/.test(digits));
  if (lineField.ariaInvalid === "true") return;
  viewer.goTo(Number(digits));
  lineField.value = "";
  element("output").focus();
});
