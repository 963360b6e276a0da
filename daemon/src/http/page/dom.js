// Finds and makes elements. Text only ever becomes text nodes: nothing on this page parses markup.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 */
function find(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no ${kind.name} #${id}`);
  return found;
}

export const element = (/** @type {string} */ id) => find(id, HTMLElement);
export const input = (/** @type {string} */ id) => find(id, HTMLInputElement);
export const button = (/** @type {string} */ id) => find(id, HTMLButtonElement);
export const select = (/** @type {string} */ id) => find(id, HTMLSelectElement);
export const dialog = (/** @type {string} */ id) => find(id, HTMLDialogElement);

/**
 * @param {keyof HTMLElementTagNameMap} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function make(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} text
 * @param {() => void} act
 */
export function link(text, act) {
  const made = make("button", "link", text);
  made.addEventListener("click", act);
  return made;
}

/** Sets what stands between backticks as code. */
export function withCode(/** @type {string} */ text) {
  return text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? make("code", "", part) : part));
}

/**
 * Leaves equal text alone, so that a live update does not clear what the user has selected.
 * @param {Element} target
 * @param {string} text
 */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/**
 * Makes `children` the parent's children without moving those that stay, which keeps scrolling and selection.
 * @param {HTMLElement} parent
 * @param {Element[]} children
 */
export function arrange(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = child.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

/** The value of a group of radio buttons. */
export function chosen(/** @type {HTMLElement} */ group) {
  return [...group.querySelectorAll("input")].find((choice) => choice.checked)?.value ?? "";
}

/**
 * @param {HTMLElement} group
 * @param {string | null} value
 */
export function choose(group, value) {
  for (const choice of group.querySelectorAll("input")) if (choice.value === value) choice.checked = true;
}

/** @type {Map<string, HTMLElement[]>} */
const notices = new Map();

/**
 * Shows the notices about a topic above the page, or with no text takes them away.
 * @param {string} topic
 * @param {...(string | undefined)} texts
 */
export function notify(topic, ...texts) {
  const made = texts.flatMap((text) => (text ? make("p", "", ...withCode(text)) : []));
  // One that is put there again would be read out again.
  const kept = made.map((notice) => notices.get(topic)?.find((known) => known.isEqualNode(notice)) ?? notice);
  notices.set(topic, [...new Set(kept)]);
  arrange(element("notices"), [...notices.values()].flat());
}

export const sleep = (/** @type {number} */ milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

/**
 * Returns a function that has `work` done soon: never twice at once, and with a rest after each time.
 * @param {number} rest in milliseconds
 * @param {() => Promise<unknown>} work
 */
export function paced(rest, work) {
  let [isBusy, isWanted] = [false, false];
  return async () => {
    isWanted = true;
    if (isBusy) return;
    isBusy = true;
    while (isWanted) {
      isWanted = false;
      await work().catch(reportError);
      await sleep(rest);
    }
    isBusy = false;
  };
}
