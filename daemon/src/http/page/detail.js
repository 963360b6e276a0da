// The open run: how it went, and the panes with its output and its replies.

/** @import { Run } from "./api.js" */
import * as actions from "./actions.js";
import { Failure, isLive, json, pathOf } from "./api.js";
import { arrange, element, make, paced, setText, withCode } from "./dom.js";
import * as finder from "./finder.js";
import * as format from "./format.js";
import * as outcome from "./outcome.js";
import * as replies from "./replies.js";
import * as viewer from "./viewer.js";

const UNSELECTED = element("no-run-why").textContent;
const RULES_HELP = "Nothing ran. To try a command against the rules, use `shellkeep check`.";
const WHY_LOST = "The process that watched it died, or the machine stopped. Its output may end early.";

const article = element("run");

let [wanted, wantsFocus] = ["", false];
/** What the list's search found in the run. */
let sought = { text: "", line: 0 };
/** @type {Run | undefined} */
let run;
/** @type {Run | undefined} News that came while the run was being fetched. */
let meanwhile;
/** @type {(id: string) => void} */
let onGone = () => {};

export const whenGone = (/** @type {typeof onGone} */ listener) => void (onGone = listener);
export const directory = () => run?.directory ?? "";

/**
 * @param {string} id of a run, or empty for none
 * @param {string} text to find in its output
 * @param {Run} [listed] Its row, which is shown at once, so that the two agree whether or not the daemon answers.
 */
export function open(id, text, listed) {
  [wanted, sought] = [id, { text, line: listed?.match?.line ?? 0 }];
  if (run?.executionId === id) {
    if (text) finder.open(run, text, sought.line);
  } else if (listed) show(listed);
  else showNone(id ? "Loading…" : "No run selected", id ? "" : UNSELECTED);
  refresh();
}

/** Moves the keyboard into the run, once it is there. */
export function focus() {
  wantsFocus = run?.executionId !== wanted;
  if (!wantsFocus) element(run?.bytes ? "output" : "command").focus();
}

export const refresh = paced(30, async () => {
  const id = wanted;
  if (!id) return;
  meanwhile = undefined;
  try {
    /** @type {Run} */
    const found = await json(pathOf(id));
    if (id !== wanted) return;
    show(meanwhile ?? found);
    if (wantsFocus) focus();
  } catch (error) {
    if (!(error instanceof Failure) || error.status === 401) throw error;
    if (error.isGone) onGone(id);
    if (id !== wanted) return;
    if (error.isGone) showNone(error.status === 410 ? "This run has expired" : "No such run", error.message);
    else if (!run) showNone("This run cannot be read", error.message);
  }
});

export function update(/** @type {Run} */ latest) {
  if (latest.executionId !== wanted) return;
  meanwhile = latest;
  if (run) show(latest);
  else refresh();
}

/** The stream tells neither of replies nor, once a run is old, of the savings that they change. */
export function watch() {
  if (!run) return;
  showTiming(run);
  if (replies.isAheadOfSavings()) refresh();
  else replies.refresh();
}

/**
 * @param {string} title
 * @param {string} why
 */
function showNone(title, why) {
  run = undefined;
  [article.hidden, element("no-run").hidden] = [true, false];
  setText(element("no-run-title"), title);
  element("no-run-why").replaceChildren(...withCode(why));
}

function show(/** @type {Run} */ latest) {
  const isOther = latest.executionId !== run?.executionId;
  run = latest;
  draw();
  if (isOther) {
    viewer.open(run);
    finder.open(run, sought.text, sought.line);
    replies.open(run);
  } else [viewer, finder, replies].forEach((part) => part.update(latest));
}

export function draw() {
  if (!run) return;
  [article.hidden, element("no-run").hidden] = [false, true];
  article.dataset.status = outcome.state(run);
  const texts = {
    outcome: outcome.name(run),
    command: format.visible(run.command),
    "output-size": run.bytes ? `${format.counted(run.lines, "line")} · ${format.size(run.bytes)}` : "",
    "no-output": run.outputLoss ? "No output was stored." : isLive(run) ? "No output yet." : "It printed nothing.",
  };
  for (const [id, text] of Object.entries(texts)) setText(element(id), text);
  element("panes").hidden = outcome.neverRan(run);
  element("output").hidden = !run.bytes;
  element("no-output").hidden = Boolean(run.bytes);
  showTiming(run);
  showFacts(run);
  showCallouts(run);
  actions.show(run);
}

function showTiming(/** @type {Run} */ shown) {
  const took = outcome.took(shown);
  const length = took && ` · ${shown.endedAt ? "took" : "for"} ${took}`;
  setText(element("timing"), format.moment(shown.startedAt) + length);
}

function showFacts(/** @type {Run} */ { directory, client, shell, stdinBytes, session, executionId }) {
  const stdin = typeof stdinBytes === "number" ? `${format.size(stdinBytes)}, not stored` : "";
  const facts = { folder: format.folder(directory), client, shell, stdin, session, id: executionId };
  for (const [id, text] of Object.entries(facts)) {
    setText(element(id), format.visible(text ?? ""));
    element(id).closest("div")?.toggleAttribute("hidden", !text);
  }
}

function showCallouts(/** @type {Run} */ { status, reason, failedStages, outputLoss }) {
  const callouts = [
    reason && status === "blocked" && callout("warning", "Refused by a rule", reason, RULES_HELP),
    reason && status !== "blocked" && callout("bad", "It could not start", reason, "Nothing ran."),
    status === "lost" && callout("bad", "Its result is not known", WHY_LOST),
    failedStages && callout("warning", "Exit 0 hides a failure in the pipeline", format.sentence(failedStages)),
    outputLoss && callout("warning", "Output may be missing", format.sentence(outputLoss)),
  ].filter((made) => made instanceof HTMLElement);
  const shown = [...element("callouts").children];
  const kept = callouts.map((made) => shown.find((known) => known.isEqualNode(made)) ?? made);
  arrange(element("callouts"), kept);
}

/**
 * @param {"warning" | "bad"} tone
 * @param {string} title
 * @param {string} text
 * @param {string} [help]
 */
function callout(tone, title, text, help) {
  const after = help ? [make("p", "muted", ...withCode(help))] : [];
  return make("div", `callout ${tone}`, make("h2", "", title), make("p", "", ...withCode(text)), ...after);
}
