// Follows the daemon's stream of runs for as long as the page is watched, and says how that goes.

/** @import { Run } from "./api.js" */
import { Failure, events, forgetToken, hasToken } from "./api.js";
import { element, notify, setText, sleep } from "./dom.js";

/**
 * @typedef {object} Listener
 * @property {() => Promise<void>} onReady News may have been missed, but none will be from now on.
 * @property {(run: Run) => void} onRun
 * @property {(id: string) => void} onGone
 * @property {() => void} onLost
 * @property {() => void} onSignedOut
 */

const RETRY_AFTER = 1000;
const OFFLINE = "The daemon is not answering, so this page is out of date. `shellkeep open` starts it again.";

let stream = new AbortController();
let [isLost, heardAt] = [false, Date.now()];

/** When the daemon was last heard from, if it has been lost. */
export const lostAt = () => (isLost ? heardAt : undefined);
export const restart = () => stream.abort();

/**
 * @param {"Live" | "Disconnected" | ""} state
 * @param {string} [why]
 */
function show(state, why) {
  setText(element("connection"), state);
  element("connection").classList.toggle("live", state === "Live");
  notify("offline", why);
}

async function follow(/** @type {Listener} */ listener) {
  stream = new AbortController();
  let [why, wasReady] = [OFFLINE, false];
  try {
    for await (const { name, data } of events("/api/executions/stream", stream)) {
      if (name === "ready") {
        [isLost, wasReady] = [false, true];
        await listener.onReady();
        show("Live");
      } else if (name === "gone") listener.onGone(data.executionId);
      else listener.onRun(data);
    }
  } catch (error) {
    if (error instanceof Failure && error.status === 401) return forgetToken();
    if (stream.signal.aborted) return;
    if (error instanceof Failure && error.status) why = `This page is out of date. ${error.message}`;
  } finally {
    if (wasReady) heardAt = Date.now();
  }
  stream.abort();
  isLost = true;
  show("Disconnected", why);
  listener.onLost();
}

export async function keep(/** @type {Listener} */ listener) {
  // Browsers allow a site six connections, so tabs that nobody sees must not hold one each.
  document.addEventListener("visibilitychange", () => document.hidden && restart());
  for (;;) {
    if (hasToken() && !document.hidden) await follow(listener);
    if (!hasToken()) {
      show("");
      listener.onSignedOut();
    }
    await sleep(RETRY_AFTER);
  }
}
