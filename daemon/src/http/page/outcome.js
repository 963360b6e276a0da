// How a run stands, in the words and signs that the list and the open run share.

/** @import { Run } from "./api.js" */
import { isLive } from "./api.js";
import { lostAt } from "./connection.js";
import { duration } from "./format.js";

/** The daemon's statuses, and three that the page tells apart from them. */
const STATES = {
  running: ["●", "Running"],
  completed: ["✓", "Done"],
  failed: ["✕", "Failed"],
  timed_out: ["✕", "Timed out"],
  stopped: ["■", "Stopped"],
  blocked: ["⊘", "Refused"],
  lost: ["?", "Lost"],
  stage_failed: ["!", "Pipeline failed"],
  unstarted: ["✕", "Could not start"],
  unknown: ["○", "Last seen running"],
};

/** @returns {keyof typeof STATES} */
function ownState(/** @type {Run} */ run) {
  if (run.status === "running" && lostAt()) return "unknown";
  if (run.status === "failed" && run.exitCode === null && run.reason) return "unstarted";
  return run.status === "completed" && run.failedStages ? "stage_failed" : run.status;
}

/** What gives a run its colour. A live child counts for more than how the command itself ended. */
export const state = (/** @type {Run} */ run) => (!isLive(run) ? ownState(run) : lostAt() ? "unknown" : "running");
export const neverRan = (/** @type {Run} */ run) => ["blocked", "unstarted"].includes(ownState(run));
export const sign = (/** @type {Run} */ run) => STATES[ownState(run)][0];

export function name(/** @type {Run} */ run) {
  const code = run.status === "failed" && run.exitCode !== null ? `, exit ${run.exitCode}` : "";
  const child = run.childrenRunning ? `, child ${lostAt() ? "last seen" : "still"} running` : "";
  return STATES[ownState(run)][1] + code + child;
}

/** How long it ran, or is known to have run so far, or else empty. */
export function took(/** @type {Run} */ run) {
  // A lost run's end is only when it was found to be lost.
  if (neverRan(run) || run.status === "lost") return "";
  const end = run.endedAt ? Date.parse(run.endedAt) : (lostAt() ?? Date.now());
  return duration(Math.max(end - Date.parse(run.startedAt), 0), Boolean(run.endedAt));
}
