// The list of runs, and moving about in it.

/** @import { Run } from "./api.js" */
/** @import { Query } from "./listing.js" */
import { arrange, button, element, input, setText, withCode } from "./dom.js";
import { Listing } from "./listing.js";
import { Row } from "./row.js";

const [list, search, older] = [element("runs"), input("search"), button("older")];

/** @type {Listing | undefined} */
let listing;
/** @type {Listing | undefined} Its rows stay until the next has an answer, so that typing does not flicker. */
let drawn;
/** @type {Map<string, Row>} */
let rows = new Map();
let selected = "";
/** @type {(() => void) | undefined} What a key asked for before the rows that it meant had come. */
let postponed;
/** @type {(id: string, how: "opened" | "moved" | "default") => void} */
let onChoice = () => {};

export const whenChosen = (/** @type {typeof onChoice} */ listener) => void (onChoice = listener);
export const focus = () => list.focus();
export const update = (/** @type {Run} */ run) => listing?.update(run);
export const remove = (/** @type {string} */ id) => listing?.remove(id);
export const recheck = () => listing?.recheck();
export const tick = () => rows.forEach((row) => row.tick());

/**
 * A run as it is listed. Its match is left out if that came from another search.
 * @param {string} id
 * @param {string} search
 */
export function find(id, search) {
  const run = rows.get(id)?.run;
  return run && search !== drawn?.query.search ? { ...run, match: null } : run;
}

export function show(/** @type {Query} */ query) {
  if (JSON.stringify(query) === JSON.stringify(listing?.query)) return draw();
  listing?.close();
  postponed = undefined;
  listing = new Listing(query, draw);
  listing.fill();
}

export function draw() {
  if (!listing) return;
  const { query, failure, isFilling, isAnswered, hasOlder } = listing;
  const isEmpty = isAnswered && !listing.runs.size && !hasOlder && !failure;
  const isFiltered = Object.values(query).some(Boolean);
  list.ariaBusy = String(!isAnswered);
  older.hidden = !hasOlder || isFilling || Boolean(failure);
  const searching = isAnswered ? "Searching older runs…" : "Searching…";
  setText(element("searching"), isFilling && query.search ? searching : "");
  element("no-runs").hidden = !(isEmpty && !isFiltered);
  element("no-match").hidden = !(isEmpty && isFiltered);
  element("list-failure").hidden = !failure;
  element("list-failure-why").replaceChildren(...withCode(failure));
  button("clear-filters").hidden = !(isFiltered && (isEmpty || failure));
  if (!isAnswered) return;
  drawRows(listing);
  const [first, waiting] = [rows.keys().next().value, postponed];
  if (first || !isFilling) postponed = undefined;
  if (first) waiting?.();
  if (first && !selected) onChoice(first, "default");
}

function drawRows(/** @type {Listing} */ source) {
  const earlier = rows;
  rows = new Map();
  for (const id of source.newestFirst()) {
    const row = earlier.get(id) ?? new Row(id, () => choose(id, "opened"));
    row.show(/** @type {Run} */ (source.runs.get(id)), source.query.search);
    rows.set(id, row);
  }
  const elements = [...rows.values()].map((row) => row.element);
  arrange(list, elements);
  list.hidden = !rows.size;
  if (drawn !== source) element("scroller").scrollTop = 0;
  drawn = source;
  select(selected);
}

export function select(/** @type {string} */ id) {
  selected = id;
  rows.forEach((row, other) => (row.element.ariaSelected = String(other === id)));
  if (rows.has(id)) list.setAttribute("aria-activedescendant", `run-${id}`);
  else list.removeAttribute("aria-activedescendant");
}

/** @type {typeof onChoice} */
function choose(id, how) {
  postponed = undefined;
  onChoice(id, how);
}

/** Acts once the rows are those of the present filters, or never if there are none. */
function withRows(/** @type {() => void} */ act) {
  if (drawn === listing && rows.size) act();
  else if (listing?.isFilling) postponed = act;
}

/** Selects the run that is so many rows further down. */
export function step(/** @type {number} */ distance) {
  withRows(() => {
    const ids = [...rows.keys()];
    const index = Math.max(0, Math.min(ids.indexOf(selected) + distance, ids.length - 1));
    choose(ids[index], "moved");
    rows.get(ids[index])?.element.scrollIntoView({ block: "nearest" });
    if (index === ids.length - 1 && !older.hidden) listing?.showOlder();
  });
}

list.addEventListener("keydown", (event) => {
  const distance = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity }[event.key];
  if (distance) step(distance);
  else if (event.key === "Enter") withRows(() => choose(rows.has(selected) ? selected : [...rows.keys()][0], "opened"));
  else return;
  event.preventDefault();
});
search.addEventListener("keydown", (event) => {
  // An input method takes these keys for picking a word.
  if (event.isComposing || (event.key !== "ArrowDown" && event.key !== "Enter")) return;
  event.preventDefault();
  withRows(() => {
    if (document.activeElement === search) focus();
    step(-Infinity);
  });
});
older.addEventListener("click", () => listing?.showOlder());
button("list-again").addEventListener("click", recheck);
