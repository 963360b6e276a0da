// The project picker.

import { json } from "./api.js";
import { arrange, paced, select, setText } from "./dom.js";
import * as format from "./format.js";

const picker = select("project");

/** @type {Map<string, number>} The number of runs in each project, most recently used first. */
let projects = new Map();

export const refresh = paced(3000, async () => {
  /** @type {{ directory: string, runs: number }[]} */
  const found = await json("/api/projects");
  projects = new Map(found.map(({ directory, runs }) => [directory, runs]));
  pick(picker.value);
});

/** @param {string} picked a project, any other folder, or empty for all */
export function pick(picked) {
  const known = new Map([...picker.options].map((option) => [option.value, option]));
  // Choices must not move while the user may be picking one.
  const fixed = document.activeElement === picker ? known.keys() : [];
  const options = [...new Set(["", ...fixed, ...projects.keys(), picked])].map((folder) => {
    const [option, runs] = [known.get(folder) ?? new Option("", folder), projects.get(folder)];
    const size = runs ? ` (${format.counted(runs, "run")})` : "";
    setText(option, folder ? format.folder(folder) + size : "All projects");
    return option;
  });
  arrange(picker, options);
  if (picker.value !== picked) picker.value = picked;
  picker.classList.toggle("picked", Boolean(picked));
}

for (const name of ["change", "blur"]) picker.addEventListener(name, () => pick(picker.value));
