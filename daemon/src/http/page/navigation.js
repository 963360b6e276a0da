// Keeps the filters, the list, the open run and the address in step.

import * as address from "./address.js";
import * as detail from "./detail.js";
import { button, element } from "./dom.js";
import * as filters from "./filters.js";
import * as runs from "./runs.js";

const app = element("app");
const isReading = () => app.classList.contains("reading");

let view = address.read();
/** A search is one step for the back button, however many keys it took. */
let isTyping = false;

/**
 * @param {Partial<address.View>} change
 * @param {Parameters<typeof address.write>[1]} how
 */
function go(change, how) {
  view = { ...view, ...change };
  address.write(view, how);
  app.classList.toggle("reading", how.isReading);
}

function showRun() {
  runs.select(view.run);
  detail.open(view.run, view.search, runs.find(view.run, view.search));
}

export function showAddressed() {
  [view, isTyping] = [address.read(), false];
  app.classList.toggle("reading", address.isReading());
  filters.show(view);
  showRun();
  runs.show(filters.query());
}

/** In a narrow window the list and the run take turns. */
export function showList() {
  go({}, { isReading: false, isStep: false });
  runs.focus();
}

runs.whenChosen((run, how) => {
  const isOpened = how === "opened";
  const isStep = isOpened && !(run === view.run && isReading());
  if (how !== "default") isTyping = false;
  go({ run }, { isReading: isOpened || isReading(), isStep });
  showRun();
  if (isOpened && (!element("runs").checkVisibility() || element("runs").matches(":focus-visible"))) detail.focus();
});
filters.whenChanged((chosen, isTyped) => {
  go(chosen, { isReading: false, isStep: !(isTyped && isTyping) });
  isTyping = isTyped;
  runs.show(filters.query());
});
button("back").addEventListener("click", showList);
button("folder").addEventListener("click", () => {
  filters.change({ folder: detail.directory() });
  showList();
});
