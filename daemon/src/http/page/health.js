// The daemon's figures and problems, at the top of the page.

import { hasToken, json } from "./api.js";
import { element, notify, paced, setText } from "./dom.js";
import * as format from "./format.js";

let lastStored = 0;
let onShrunk = () => {};

/** The stream does not tell of old runs that are deleted or expire, but their count does. */
export const whenHistoryShrinks = (/** @type {() => void} */ listener) => void (onShrunk = listener);

export const refresh = paced(1000, async () => {
  /** @type {{ version: string, sessions: number, running: number, stored: number, problems: string[] } | undefined} */
  const health = await json("/status").catch(() => undefined);
  if (!health || !hasToken()) return clear();
  const { version, sessions, running, stored, problems } = health;
  const figures = [`${running} running`, format.counted(sessions, "session"), `${format.count(stored)} in history`];
  setText(element("summary"), figures.join(" · "));
  element("summary").title = `Version ${version}`;
  document.title = running ? `(${running}) shellkeep` : "shellkeep";
  notify("problems", ...problems.map((problem) => `Needs attention: ${problem.replace(/\.$/, "")}.`));
  if (stored < lastStored) onShrunk();
  lastStored = stored;
});

export function clear() {
  setText(element("summary"), "");
  document.title = "shellkeep";
  notify("problems");
}
