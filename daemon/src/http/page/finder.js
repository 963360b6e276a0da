// Finds text in the open run's output, and goes to a line. The daemon does the searching.

/** @import { Run } from "./api.js" */
import { Failure, json, pathOf } from "./api.js";
import { button, element, input, paced, setText } from "./dom.js";
import { count, literal } from "./format.js";
import * as viewer from "./viewer.js";

/** The search pauses when it is this many matches ahead of the user. */
const LOOKAHEAD = 100_000;

const [field, found, regex, lineField] = [input("find"), element("found"), button("regex"), input("go-to")];

/** @type {Run | undefined} */
let run;
let search = newSearch();

/** @param {number} from A line that is known to match, which is the one to start at. */
function newSearch(from = 0) {
  const pattern = regex.ariaPressed === "true" ? field.value : literal(field.value);
  const matches = /** @type {number[]} */ ([]);
  return { pattern, from, matches, index: -1, nextLine: 1, isDone: false, problem: "", hasFailed: false };
}

/**
 * @param {Run} opened
 * @param {string} text to look for at once
 * @param {number} line that is known to have it, or 0
 */
export function open(opened, text, line) {
  run = opened;
  field.value = text;
  if (text) regex.ariaPressed = "false";
  lineField.value = "";
  restart(line);
  if (!line) return;
  viewer.mark(search.pattern);
  viewer.goToMatch(line);
}

export function update(/** @type {Run} */ latest) {
  const hasGrown = latest.bytes !== run?.bytes;
  run = latest;
  if (hasGrown || search.hasFailed) advance();
}

function restart(from = 0) {
  search = newSearch(from);
  viewer.leaveLine();
  if (!search.pattern) viewer.mark("");
  show();
  advance();
}

const advance = paced(30, async () => {
  const [asked, known] = [search, run];
  if (!known || !asked.pattern || asked.problem || (asked.index >= 0 && asked.matches.length - asked.index > LOOKAHEAD))
    return;
  const query = { search: asked.pattern, startLine: asked.nextLine, limit: LOOKAHEAD };
  /** @type {{ lines: number[], nextLine: number | null } | undefined} */
  const answer = await json(`${pathOf(known.executionId)}/matches`, { query }).catch((error) => {
    if (!(error instanceof Failure && error.status === 400)) return void reportError(error);
    asked.problem = error.message;
    return { lines: [], nextLine: null };
  });
  if (asked !== search) return;
  search.hasFailed = !answer;
  if (!answer) return show();
  if (search.index < 0) viewer.mark(search.problem ? "" : search.pattern);
  const last = search.matches.at(-1) ?? 0;
  search.matches = search.matches.concat(answer.lines.filter((line) => line > last));
  // The last line of a live run may be unfinished, so it is searched again.
  search.nextLine = answer.nextLine ?? Math.max(known.lines, 1);
  search.isDone = answer.nextLine === null;
  // The view went to a known line at once, and the user may have moved on since.
  if (search.index < 0) search.index = search.matches.indexOf(search.from);
  if (search.index < 0 && (!search.from || search.isDone)) step(1);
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
  const { pattern, matches, index, isDone, problem, hasFailed } = search;
  const position = `${count(index + 1)} of ${count(matches.length)}${isDone ? "" : "+"}`;
  const without = problem ? "Invalid pattern" : hasFailed ? "Not searched" : isDone ? "No match" : "Searching…";
  setText(found, !pattern ? "" : index >= 0 ? position : without);
  field.ariaInvalid = String(Boolean(problem));
  field.title = found.title = problem;
  button("previous").disabled = button("next").disabled = !matches.length;
}

field.addEventListener("input", () => restart());
field.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.isComposing) step(event.shiftKey ? -1 : 1);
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
