// Signs in, and passes the daemon's news on to the page's parts.

/** @import { Run } from "./api.js" */
import * as actions from "./actions.js";
import { takeTicket } from "./address.js";
import { Failure, json, signIn } from "./api.js";
import * as chart from "./chart.js";
import * as connection from "./connection.js";
import "./copy.js";
import * as detail from "./detail.js";
import { element, notify, paced, setText } from "./dom.js";
import * as format from "./format.js";
import * as health from "./health.js";
import "./keys.js";
import * as navigation from "./navigation.js";
import * as projects from "./projects.js";
import * as runs from "./runs.js";
import "./theme.js";

const NO_HISTORY = "History is off in the settings, so runs are listed only while they last.";

const app = element("app");

const refreshFigures = () => [health, chart, projects].forEach((part) => part.refresh());
/** Paced, since a run that turns out to be there is read again, and may fail again. */
const checkOpenRun = paced(1000, async () => void detail.refresh());

async function catchUp() {
  /** @type {{ home: string | null, keepsHistory: boolean }} */
  const { home, keepsHistory } = await json("/api/about");
  format.setHome(home);
  notify("history", keepsHistory ? "" : NO_HISTORY);
  setText(element("locked-title"), "This browser is no longer signed in");
  recheck();
  if (!app.hidden) return;
  [app.hidden, element("locked").hidden] = [false, true];
  navigation.showAddressed();
}

function recheck() {
  runs.recheck();
  detail.refresh();
  refreshFigures();
}

function update(/** @type {Run} */ run) {
  runs.update(run);
  detail.update(run);
  refreshFigures();
}

function remove(/** @type {string} */ id) {
  runs.remove(id);
  detail.refresh();
  refreshFigures();
}

function showLost() {
  runs.draw();
  detail.draw();
  health.refresh();
}

function lock() {
  [app.hidden, element("locked").hidden] = [true, false];
  health.clear();
}

async function useTicket() {
  const ticket = takeTicket();
  if (ticket === null) return;
  await signIn(ticket).catch((error) => setText(element("locked-title"), error.message.replace(/\.$/, "")));
}

/**
 * Every failed request that its caller has nothing to say about ends up here.
 * @param {Event} event
 * @param {unknown} error
 */
function report(event, error) {
  if (!(error instanceof Failure)) return;
  event.preventDefault();
  // The stream finds out whether the token or the daemon has gone for good, and the open run whether it has.
  if (error.status === 401) connection.restart();
  else if (error.isGone) checkOpenRun();
  else if (error.status !== 0) {
    notify("failure", error.message);
    setTimeout(() => notify("failure"), 8000);
  }
}

/**
 * @param {number} milliseconds
 * @param {() => void} act
 */
function whileWatched(milliseconds, act) {
  setInterval(() => !app.hidden && !document.hidden && !connection.lostAt() && act(), milliseconds);
}

addEventListener("error", (event) => report(event, event.error));
addEventListener("unhandledrejection", (event) => report(event, event.reason));
addEventListener("popstate", async () => {
  await useTicket();
  if (!app.hidden) navigation.showAddressed();
});
actions.whenStopped(update);
detail.whenGone(runs.remove);
health.whenHistoryShrinks(recheck);
whileWatched(1000, runs.tick);
whileWatched(1000, detail.watch);
whileWatched(3000, health.refresh);
whileWatched(10_000, chart.refresh);

await useTicket();
await connection.keep({ onReady: catchUp, onRun: update, onGone: remove, onLost: showLost, onSignedOut: lock });
