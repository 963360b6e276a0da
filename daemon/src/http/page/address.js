// What the page shows, kept in the address so that it outlasts a reload. It is in the fragment, which is never sent.

/**
 * @typedef {{ search: string, status: string, folder: string }} Filters
 * @typedef {Filters & { run: string }} View
 */

const fragment = () => new URLSearchParams(location.hash.slice(1));

/** @returns {View} */
export function read() {
  const value = (/** @type {keyof View} */ name) => fragment().get(name) ?? "";
  return { run: value("run"), search: value("search"), status: value("status"), folder: value("folder") };
}

/** Whether a narrow window, in which the list and the run take turns, shows the run. */
export const isReading = () => Boolean(read().run) && history.state !== "listing";

/**
 * @param {View} view
 * @param {{ isReading: boolean, isStep: boolean }} how The back button undoes a step.
 */
export function write(view, { isReading, isStep }) {
  const values = new URLSearchParams(Object.entries(view).filter(([, value]) => value)).toString();
  try {
    history[isStep ? "pushState" : "replaceState"](isReading ? "reading" : "listing", "", values ? `#${values}` : "/");
  } catch {
    // Browsers limit how often the address may change, and a key that is held down gets there.
  }
}

/** Takes the ticket out of the address, so that it stays out of bookmarks and the back button. */
export function takeTicket() {
  const ticket = fragment().get("ticket");
  if (ticket !== null) write(read(), { isReading: isReading(), isStep: false });
  return ticket;
}
