// Signs in, follows the daemon, and keeps the address in step with the selected run.

import { Failure, events, forgetToken, hasToken, json, signIn } from "./api.js";
import * as chart from "./chart.js";
import * as detail from "./detail.js";
import { button, element, notify, paced, setText, sleep } from "./dom.js";
import * as format from "./format.js";
import * as keys from "./keys.js";
import * as runs from "./runs.js";

const THEME = "shellkeep-theme";
const RETRY_AFTER = 1000;
const OFFLINE = "The daemon is not answering, so this page is out of date. `shellkeep open` starts it again.";
const NO_HISTORY = "History is off in the settings, so runs are listed only while they last.";

const app = element("app");
let stream = new AbortController();
let isConnected = false;
let lastStored = 0;

const refreshStatus = paced(1000, async () => {
  /** @type {{ version: string, sessions: number, running: number, stored: number, problems: string[] }} */
  const { version, sessions, running, stored, problems } = await json("/status");
  const figures = [`${running} running`, format.counted(sessions, "session"), `${format.count(stored)} in history`];
  setText(element("summary"), figures.join(" · "));
  element("summary").title = `Version ${version}`;
  document.title = running ? `(${running}) shellkeep` : "shellkeep";
  notify("problems", problems.map((problem) => `Needs attention: ${problem}.`).join(" "));
  chart.refresh();
  // The stream does not tell of old runs that are deleted or expire.
  if (stored < lastStored) {
    runs.recheck();
    detail.refresh();
  }
  lastStored = stored;
});

/** @param {"Live" | "Disconnected" | ""} state */
function showConnection(state) {
  isConnected = state === "Live";
  setText(element("connection"), state);
  element("connection").classList.toggle("live", isConnected);
  notify("offline", state === "Disconnected" ? OFFLINE : "");
}

function lock() {
  [app.hidden, element("locked").hidden] = [true, false];
  setText(element("summary"), "");
  showConnection("");
}

async function catchUp() {
  /** @type {{ home: string | null, keepsHistory: boolean }} */
  const { home, keepsHistory } = await json("/api/about");
  format.setHome(home);
  notify("history", keepsHistory ? "" : NO_HISTORY);
  [app.hidden, element("locked").hidden] = [false, true];
  setText(element("locked-title"), "This browser is no longer signed in");
  showConnection("Live");
  runs.reload();
  showAddressed();
  refreshStatus();
}

async function follow() {
  stream = new AbortController();
  try {
    for await (const { name, data } of events("/api/executions/stream", stream)) {
      if (name === "ready") await catchUp();
      else if (name === "gone") runs.remove(data.executionId);
      else [runs, detail].forEach((part) => part.update(data));
      refreshStatus();
    }
  } catch (error) {
    if (error instanceof Failure && error.status === 401) return forgetToken();
    if (stream.signal.aborted) return;
  }
  stream.abort();
  showConnection("Disconnected");
}

/** Takes the ticket out of the address before anything else, so that it stays out of bookmarks and the back button. */
async function useTicket() {
  const ticket = new URLSearchParams(location.hash.slice(1)).get("ticket");
  if (ticket === null) return;
  history.replaceState(null, "", "/");
  await signIn(ticket).catch((error) => setText(element("locked-title"), error.message.replace(/\.$/, "")));
}

function showAddressed() {
  const id = new URLSearchParams(location.hash.slice(1)).get("run") ?? "";
  app.classList.toggle("reading", Boolean(id) && history.state !== "listing");
  runs.select(id);
  detail.open(id, runs.searched());
}

/** In a narrow window the list and the run take turns, and the back button leads from the run to the list. */
function showList() {
  history.replaceState("listing", "");
  app.classList.remove("reading");
  runs.focus();
}

runs.whenChosen((id, isOpened) => {
  if (isOpened) history.pushState("reading", "", `#run=${id}`);
  else history.replaceState(app.classList.contains("reading") ? "reading" : "listing", "", `#run=${id}`);
  showAddressed();
  if (isOpened && (!element("runs").checkVisibility() || element("runs").matches(":focus-visible"))) detail.focus();
});
button("back").addEventListener("click", showList);
button("folder").addEventListener("click", () => {
  runs.filterByFolder(detail.directory());
  showList();
});
keys.listen(showList);

addEventListener("popstate", async () => {
  await useTicket();
  if (isConnected) showAddressed();
});
// Browsers allow a site six connections, so tabs that nobody sees must not hold one each.
document.addEventListener("visibilitychange", () => document.hidden && stream.abort());

/**
 * Every failed request ends up here.
 * @param {Event} event
 * @param {unknown} error
 */
function report(event, error) {
  if (!(error instanceof Failure)) return;
  event.preventDefault();
  // The stream finds out whether the token or the daemon has gone for good.
  if (error.status === 401) return stream.abort();
  if (error.status === 0) return;
  notify("failure", error.message);
  setTimeout(() => notify("failure"), 8000);
}
addEventListener("error", (event) => report(event, event.error));
addEventListener("unhandledrejection", (event) => report(event, event.reason));

function showTheme() {
  const theme = localStorage.getItem(THEME) ?? "auto";
  document.documentElement.dataset.theme = theme;
  setText(button("theme"), `Theme: ${theme}`);
}
button("theme").addEventListener("click", () => {
  const [own, other] = matchMedia("(prefers-color-scheme: dark)").matches ? ["dark", "light"] : ["light", "dark"];
  const order = ["auto", other, own, "auto"];
  localStorage.setItem(THEME, order[order.indexOf(localStorage.getItem(THEME) ?? "auto") + 1]);
  showTheme();
});
showTheme();

/**
 * @param {number} milliseconds
 * @param {() => void} act
 */
function whileWatched(milliseconds, act) {
  setInterval(() => isConnected && !document.hidden && act(), milliseconds);
}
whileWatched(1000, runs.tick);
whileWatched(1000, detail.watch);
whileWatched(10_000, refreshStatus);

await useTicket();
for (;;) {
  if (hasToken() && !document.hidden) await follow();
  if (!hasToken()) lock();
  await sleep(RETRY_AFTER);
}
