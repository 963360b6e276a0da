// The keys that work anywhere on the page. None of them stops a command.

import { button, dialog, element, input } from "./dom.js";
import * as finder from "./finder.js";
import { showList } from "./navigation.js";
import * as runs from "./runs.js";

const help = dialog("keys");

function edit(/** @type {string} */ id) {
  input(id).focus();
  input(id).select();
}

/** @type {Record<string, (() => void) | undefined>} */
const actions = {
  j: () => runs.step(1),
  k: () => runs.step(-1),
  f: () => edit("find"),
  l: () => edit("go-to"),
  n: () => finder.step(1),
  N: () => finder.step(-1),
  "/": () => {
    showList();
    edit("search");
  },
  "?": () => help.showModal(),
  Escape: showList,
};
document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  const isTyping = target instanceof HTMLInputElement && target.type !== "radio";
  // Letters choose among the projects.
  if (target instanceof Element && target.closest("select") && key !== "/") return;
  let action = actions[key];
  if (event.ctrlKey || event.metaKey || event.altKey) {
    // The browser's own search would see only the rows that are drawn.
    action = key === "f" && !event.altKey && target === element("output") ? action : undefined;
  } else if (isTyping && (key !== "Escape" || (target.value && target.type === "search"))) return;
  if (!action || help.open) return;
  event.preventDefault();
  action();
});
button("show-keys").addEventListener("click", () => help.showModal());
