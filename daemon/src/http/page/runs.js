// The list of runs, with its search and filters.

/** @import { Run } from "./api.js" */
import { isLive, json } from "./api.js";
import { arrange, button, choose, chosen, element, input, make, paced, setText } from "./dom.js";
import * as format from "./format.js";

const PAGE = 100;
const LONGEST_COMMAND = 300;

const [list, search, statuses] = [element("runs"), input("search"), element("status")];
const [older, folderFilter] = [button("older"), button("folder-filter")];

/** @type {Map<string, { run: Run, row: HTMLElement }>} */
const listed = new Map();
/**
 * What the stream has said since the list was last asked for, which is newer than the answer.
 * @type {Map<string, Run>}
 */
const meanwhile = new Map();
/** @type {(id: string, isOpened: boolean) => void} */
let onChoice = () => {};
let [directory, selected, room] = ["", "", PAGE];
/** Goes up when the listed runs can no longer be trusted, as after a change of filter. */
let [wantedEdition, edition] = [1, 0];
let wantsOlder = false;

export const searched = () => search.value.trim();
export const focus = () => list.focus();
export const whenChosen = (/** @type {typeof onChoice} */ listener) => void (onChoice = listener);

const newestFirst = () => [...listed.keys()].sort().reverse();

const load = paced(150, async () => {
  const [asked, isFresh] = [wantedEdition, wantedEdition !== edition];
  const before = wantsOlder && !isFresh ? (newestFirst().at(-1) ?? "") : "";
  wantsOlder = false;
  meanwhile.clear();
  const query = { search: searched(), status: chosen(statuses), directory, before, limit: PAGE };
  /** @type {Run[]} */
  const runs = await json("/api/executions", { query });
  if (asked !== wantedEdition) return;
  const isFull = runs.length === PAGE;
  const leavesHole = isFull && !before && !listed.has(runs[PAGE - 1].executionId);
  if (isFresh || leavesHole) listed.clear();
  if (isFresh || leavesHole || before) older.hidden = !isFull;
  edition = asked;
  room = before ? room + PAGE : isFresh ? PAGE : room;
  runs.forEach((run) => put(meanwhile.get(run.executionId) ?? run));
  draw();
  if (before) load();
  if (!selected && runs.length) onChoice(runs[0].executionId, false);
});

export function reload() {
  wantedEdition += 1;
  load();
}

/** Drops runs that have left the history, unless that would take the user from the older ones. */
export function recheck() {
  if (room === PAGE) reload();
}

/** Takes news of a run. Only the daemon can tell whether one that is not listed matches the search. */
export function update(/** @type {Run} */ run) {
  meanwhile.set(run.executionId, run);
  if (listed.has(run.executionId)) {
    put(run);
    if (!listed.has(run.executionId)) draw();
  } else if (hasChosenStatus(run)) load();
}

export function remove(/** @type {string} */ id) {
  if (listed.delete(id)) draw();
}

function hasChosenStatus(/** @type {Run} */ run) {
  const wanted = chosen(statuses);
  return !wanted || wanted.split(",").includes(run.status) || (wanted === "running" && isLive(run));
}

function put(/** @type {Run} */ run) {
  const known = listed.get(run.executionId);
  if (!hasChosenStatus(run)) return void listed.delete(run.executionId);
  const row = known?.row ?? newRow(run);
  listed.set(run.executionId, { run, row });
  if (known && format.outcome(known.run) === format.outcome(run)) return;
  const [sign, , , about] = row.children;
  row.dataset.status = isLive(run) ? "running" : run.status;
  setText(sign, format.sign(run));
  const outcome = row.dataset.status === "completed" ? [] : [make("b", "", format.outcome(run)), " · "];
  const rule = run.status === "blocked" ? /refused by (.*)\./.exec(run.reason ?? "")?.[1] : undefined;
  about.replaceChildren(...outcome, rule?.replaceAll("`", "") ?? format.folder(run.directory));
  showTimes(run, row);
}

function newRow(/** @type {Run} */ run) {
  const row = make("div", "run", ...["sign", "command", "age", "about", "took"].map((name) => make("span", name)));
  row.children[0].ariaHidden = "true";
  row.children[1].append(format.visible(run.command.slice(0, LONGEST_COMMAND)).replaceAll("\n", " ↵ "));
  Object.assign(row, { id: `run-${run.executionId}`, role: "option", ariaSelected: "false" });
  row.addEventListener("click", () => onChoice(run.executionId, true));
  return row;
}

/**
 * @param {Run} run
 * @param {HTMLElement} row
 */
function showTimes(run, row) {
  setText(row.children[2], format.age(run.startedAt));
  setText(row.children[4], run.status === "blocked" ? "" : format.took(run));
}

export function tick() {
  listed.forEach(({ run, row }) => showTimes(run, row));
}

function draw() {
  const ids = newestFirst();
  // A page that is left open must not grow for ever.
  for (const id of ids.splice(room)) {
    listed.delete(id);
    older.hidden = false;
  }
  const rows = ids.flatMap((id) => listed.get(id)?.row ?? []);
  arrange(list, rows);
  const isFiltered = Boolean(searched() || chosen(statuses) || directory);
  list.hidden = !ids.length;
  element("no-match").hidden = !(list.hidden && isFiltered);
  element("no-runs").hidden = !(list.hidden && !isFiltered);
  select(selected);
}

export function select(/** @type {string} */ id) {
  selected = id;
  listed.forEach(({ row }, other) => (row.ariaSelected = String(other === id)));
  if (listed.has(id)) list.setAttribute("aria-activedescendant", `run-${id}`);
  else list.removeAttribute("aria-activedescendant");
}

/** Selects the run that is so many rows further down. */
export function step(/** @type {number} */ rows) {
  const ids = newestFirst();
  const index = Math.max(0, Math.min(ids.indexOf(selected) + rows, ids.length - 1));
  if (!ids.length) return;
  onChoice(ids[index], false);
  listed.get(ids[index])?.row.scrollIntoView({ block: "nearest" });
  if (index === ids.length - 1 && !older.hidden) older.click();
}

export function filterByFolder(/** @type {string} */ path) {
  directory = path;
  folderFilter.hidden = !path;
  folderFilter.textContent = `✕ Only in ${format.folder(path)}`;
  reload();
}

list.addEventListener("keydown", (event) => {
  const rows = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity }[event.key];
  if (rows) step(rows);
  else if (event.key === "Enter" && selected) onChoice(selected, true);
  else return;
  event.preventDefault();
});
search.addEventListener("keydown", (event) => {
  if (event.key !== "ArrowDown" && event.key !== "Enter") return;
  event.preventDefault();
  focus();
  step(-Infinity);
});
search.addEventListener("input", reload);
statuses.addEventListener("change", reload);
folderFilter.addEventListener("click", () => filterByFolder(""));
older.addEventListener("click", () => {
  wantsOlder = true;
  load();
});
button("clear-filters").addEventListener("click", () => {
  search.value = "";
  choose(statuses, "");
  filterByFolder("");
  search.focus();
});
