// The search field and the filters above the list.

/** @import { Filters } from "./address.js" */
import { button, choose, chosen, element, input, select } from "./dom.js";
import * as projects from "./projects.js";

/** The statuses that each choice stands for. */
const STATUSES = new Map([
  ["running", "running"],
  ["done", "completed"],
  ["failed", "failed,timed_out,lost"],
  ["stopped", "stopped"],
  ["refused", "blocked"],
]);

const [search, statuses, project, clear] = [
  input("search"),
  element("status"),
  select("project"),
  button("clear-filters"),
];

/** @type {(filters: Filters, isTyped: boolean) => void} */
let onChange = () => {};
export const whenChanged = (/** @type {typeof onChange} */ listener) => void (onChange = listener);

/** @returns {Filters} */
const current = () => ({ search: search.value.trim(), status: chosen(statuses), folder: project.value });

/** The filters as the API takes them. */
export function query() {
  const { search, status, folder } = current();
  return { search, status: STATUSES.get(status) ?? "", directory: folder };
}

export function show(/** @type {Filters} */ filters) {
  if (filters.search !== current().search) search.value = filters.search;
  choose(statuses, STATUSES.has(filters.status) ? filters.status : "");
  projects.pick(filters.folder);
}

/** Sets filters as if the user had. */
export function change(/** @type {Partial<Filters>} */ some) {
  show({ ...current(), ...some });
  onChange(current(), false);
}

search.addEventListener("input", () => onChange(current(), true));
for (const control of [statuses, project]) control.addEventListener("change", () => onChange(current(), false));
clear.addEventListener("click", () => {
  change({ search: "", status: "", folder: "" });
  search.focus();
});
