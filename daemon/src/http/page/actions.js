// The open run's buttons: Stop, Copy command and Download.

/** @import { Run } from "./api.js" */
import { explain, isLive, json, pathOf, request, whyBrokenOff } from "./api.js";
import { lostAt } from "./connection.js";
import { button, element, make, notify, setText, sleep } from "./dom.js";

/** @type {Run | undefined} */
let run;
/** @type {(run: Run) => void} */
let onStopped = () => {};

export const whenStopped = (/** @type {typeof onStopped} */ listener) => void (onStopped = listener);

/** A button that does something with the open run. It is busy with each run apart, since the user may move on. */
class Action {
  /** @type {Set<string | undefined>} */
  #busyWith = new Set();

  /**
   * @param {string} id of the button
   * @param {string} busyLabel
   * @param {(run: Run) => Promise<unknown>} act
   */
  constructor(id, busyLabel, act) {
    this.control = button(id);
    this.labels = { idle: this.control.textContent, busy: busyLabel };
    this.control.addEventListener("click", async () => {
      const target = run;
      if (!target || this.#busyWith.has(target.executionId)) return;
      this.#busyWith.add(target.executionId);
      this.draw();
      await act(target).catch(reportError);
      this.#busyWith.delete(target.executionId);
      this.draw();
    });
  }

  draw() {
    setText(this.control, this.#busyWith.has(run?.executionId) ? this.labels.busy : this.labels.idle);
  }
}

const stop = new Action("stop", "Stopping…", async ({ executionId }) => {
  /** @type {Run} */
  const stopped = await json(`${pathOf(executionId)}/stop`, { method: "POST" });
  // The button is about to go, and would take the keyboard with it.
  const hasFocus = run?.executionId === executionId && document.activeElement === button("stop");
  onStopped(stopped);
  if (hasFocus) element(stopped.bytes ? "output" : "command").focus();
});

const copy = new Action("copy", "Copied", async ({ command }) => {
  await navigator.clipboard.writeText(command);
  await sleep(1000);
});

const download = new Action("download", "Downloading…", async ({ executionId }) => {
  notify("download");
  try {
    const response = await request(`${pathOf(executionId)}/output`);
    const href = URL.createObjectURL(await response.blob().catch(() => whyBrokenOff(executionId)));
    Object.assign(make("a", ""), { href, download: `${executionId}.log` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    notify("download", `\`${executionId}.log\` was not saved. ${explain(error)}`);
  }
});

export function show(/** @type {Run} */ latest) {
  if (latest.executionId !== run?.executionId) notify("download");
  run = latest;
  stop.control.hidden = !isLive(run) || Boolean(lostAt());
  download.control.hidden = !run.bytes;
  for (const action of [stop, copy, download]) action.draw();
}
