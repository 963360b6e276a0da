// One run: how it went, its full output, and what the agent was shown.

/** @import { Run } from "./api.js" */
import { Failure, isLive, json, request } from "./api.js";
import { button, element, link, make, paced, setText, sleep, withCode } from "./dom.js";
import * as finder from "./finder.js";
import * as format from "./format.js";
import * as viewer from "./viewer.js";

/** The notes in a reply that name lines it left out. */
const OMISSION = /(\[[^[\]\n]*\blines? \d+[^[\]\n]*\])/;
const UNSELECTED = element("no-run-why").textContent;

const [article, stop, download] = [element("run"), button("stop"), button("download")];

let [wanted, toFind, wantsFocus] = ["", "", false];
/** @type {Run | undefined} */
let run;
/** @type {string | null} */
let reply = null;
/** @type {Run | undefined} News that came while the run was being fetched. */
let meanwhile;

export const directory = () => run?.directory ?? "";

/**
 * @param {string} id of a run, or empty for none
 * @param {string} text to find in its output
 */
export function open(id, text) {
  if (run?.executionId === id && text && text !== toFind) finder.open(run, text);
  [wanted, toFind] = [id, text];
  if (id) refresh();
  else showNone(UNSELECTED);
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
    /** @type {Run & { reply: string | null }} */
    const found = await json(`/api/executions/${encodeURIComponent(id)}`);
    if (id !== wanted) return;
    if (found.reply !== reply) showReply(found.reply);
    show(meanwhile ?? found);
    if (wantsFocus) focus();
  } catch (error) {
    if (!(error instanceof Failure && [404, 410].includes(error.status))) throw error;
    if (id === wanted) showNone(error.message);
  }
});

export function update(/** @type {Run} */ latest) {
  if (latest.executionId !== wanted) return;
  meanwhile = latest;
  if (run?.executionId !== wanted) return;
  show(latest);
  if (reply === null && latest.status !== "blocked") refresh();
}

function tick() {
  if (!run) return;
  const length = run.status === "blocked" ? "" : ` · ${run.endedAt ? "took" : "for"} ${format.took(run)}`;
  setText(element("timing"), format.moment(run.startedAt) + length);
}

export function watch() {
  tick();
  // The stream tells neither of a reply while the command is silent, nor of savings that take long to store.
  if (run && (isLive(run) ? reply === null : reply !== null && !run.shownBytes)) refresh();
}

function showNone(/** @type {string} */ why) {
  run = undefined;
  article.hidden = true;
  element("no-run").hidden = false;
  setText(element("no-run-why"), why);
}

function show(/** @type {Run} */ latest) {
  const isOther = latest.executionId !== run?.executionId;
  run = latest;
  article.hidden = false;
  article.dataset.status = isLive(run) ? "running" : run.status;
  element("no-run").hidden = true;
  stop.hidden = !isLive(run);
  const isRefused = run.status === "blocked";
  const texts = {
    outcome: format.outcome(run),
    command: format.visible(run.command),
    folder: format.folder(run.directory),
    shell: run.shell,
    session: run.session,
    id: run.executionId,
    "reason-title": isRefused ? "Refused by a rule" : "It could not start",
    "output-size": run.bytes ? `${format.counted(run.lines, "line")} · ${format.size(run.bytes)}` : "",
    "no-output": isLive(run) ? "No output yet." : "It printed nothing.",
    "no-reply": isLive(run) ? "The agent has had no reply yet." : "No reply is stored for this run.",
  };
  for (const [id, text] of Object.entries(texts)) setText(element(id), text);
  element("reason").hidden = !run.reason;
  element("reason-text").replaceChildren(...withCode(run.reason ?? ""));
  element("reason-help").hidden = !isRefused;
  element("panes").hidden = isRefused;
  element("output").hidden = download.hidden = !run.bytes;
  element("no-output").hidden = Boolean(run.bytes);
  showSavings(run);
  if (isOther) {
    viewer.open(run);
    finder.open(run, toFind);
  } else {
    viewer.update(run);
    finder.update(run);
  }
  if (isOther || !isLive(run)) tick();
}

function showReply(/** @type {string | null} */ text) {
  reply = text;
  const parts = (text ?? "").split(OMISSION).map((part, index) => {
    return index % 2 ? link(part, () => viewer.goTo(Number(/lines? (\d+)/.exec(part)?.[1]))) : part;
  });
  element("reply").replaceChildren(...parts);
  element("reply").scrollTop = 0;
  element("reply").hidden = text === null;
  element("no-reply").hidden = text !== null;
  const lines = format.counted(text?.trimEnd().split("\n").length ?? 0, "line");
  setText(element("reply-size"), text ? `${lines} · ${format.size(new Blob([text]).size)}` : "");
}

function showSavings(/** @type {Run} */ shown) {
  const { rawBytes, shownBytes, fetchedBytes, savedBytes } = shown;
  if (reply === null) return setText(element("savings"), "");
  if (!shownBytes) return setText(element("savings"), "Savings are counted once the run is stored.");
  const read = make("i", "");
  read.style.width = `${Math.min((shownBytes + fetchedBytes) / (rawBytes || 1), 1) * 100}%`;
  const share = `${Math.floor((savedBytes / rawBytes) * 100)}%`;
  const net = savedBytes > 0 ? `${format.size(savedBytes)} saved (${share})` : "Nothing saved";
  const later = fetchedBytes ? `, after ${format.size(fetchedBytes)} fetched later` : "";
  element("savings").replaceChildren(make("span", "meter", read), net + later);
}

/**
 * Has a button do something with the open run, and say so meanwhile.
 * @param {HTMLButtonElement} control
 * @param {string} busy
 * @param {(run: Run) => Promise<unknown>} act
 */
function onPress(control, busy, act) {
  const label = control.textContent;
  control.addEventListener("click", async () => {
    if (!run || control.textContent === busy) return;
    control.textContent = busy;
    await act(run).finally(() => (control.textContent = label));
  });
}

onPress(stop, "Stopping…", async ({ executionId }) => {
  update(await json(`/api/executions/${executionId}/stop`, { method: "POST" }));
  focus();
});
onPress(button("copy"), "Copied", ({ command }) => navigator.clipboard.writeText(command).then(() => sleep(1000)));
onPress(download, "Downloading…", async ({ executionId }) => {
  const href = URL.createObjectURL(await (await request(`/api/executions/${executionId}/output`)).blob());
  Object.assign(make("a", ""), { href, download: `${executionId}.log` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
});
showReply(null);
