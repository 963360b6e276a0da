// One run in the list.

/** @import { Run } from "./api.js" */
import { isLive } from "./api.js";
import { make, setText } from "./dom.js";
import * as format from "./format.js";
import * as outcome from "./outcome.js";

const LONGEST_TEXT = 300;
/** So much of a line is shown before its match, which a narrow row must still have room for. */
const LEAD = 16;

const oneLine = (/** @type {string} */ text) => format.visible(text.slice(0, LONGEST_TEXT)).replaceAll("\n", " ↵ ");

export class Row {
  /** @type {Run | undefined} */
  run;
  #sign = make("span", "sign");
  #command = make("span", "command");
  #age = make("span", "age");
  #about = make("span", "about");
  #took = make("span", "took");
  #excerpt = make("span", "excerpt");
  element = make("div", "run", this.#sign, this.#command, this.#age, this.#about, this.#took, this.#excerpt);
  /** What it shows besides the run's own fields. */
  #context = "";

  /**
   * @param {string} id
   * @param {() => void} onClick
   */
  constructor(id, onClick) {
    Object.assign(this.element, { id: `run-${id}`, role: "option", ariaSelected: "false" });
    this.element.addEventListener("click", onClick);
    this.#sign.ariaHidden = "true";
  }

  /**
   * @param {Run} run
   * @param {string} search that it was found by
   */
  show(run, search) {
    const context = `${outcome.state(run)} ${search}`;
    if (run === this.run && context === this.#context) return;
    [this.run, this.#context] = [run, context];
    this.element.dataset.status = outcome.state(run);
    setText(this.#sign, outcome.sign(run));
    setText(this.#command, oneLine(run.command));
    fill(this.#about, about(run));
    fill(this.#excerpt, excerpt(run, search));
    this.tick();
  }

  tick() {
    if (!this.run) return;
    setText(this.#age, format.age(this.run.startedAt));
    setText(this.#took, outcome.took(this.run));
  }
}

/**
 * Leaves equal content alone, since a click is lost if what was pressed is replaced before the release.
 * @param {HTMLElement} target
 * @param {HTMLElement[]} parts
 */
function fill(target, parts) {
  const isSame =
    parts.length === target.children.length && parts.every((it, at) => it.isEqualNode(target.children[at]));
  if (!isSame) target.replaceChildren(...parts);
}

function about(/** @type {Run} */ run) {
  return [
    outcome.state(run) !== "completed" && make("b", "", outcome.name(run)),
    run.outputLoss && make("span", "tag warning", "output lost"),
    typeof run.stdinBytes === "number" && make("span", "tag", "stdin"),
    make("span", "folder", format.folder(run.directory)),
    run.client && make("span", "client", oneLine(run.client)),
  ].filter((part) => part instanceof HTMLElement);
}

/**
 * The line that says most about the run: its match, what went wrong, or how it closed.
 * @param {Run} run
 * @param {string} search
 */
function excerpt(run, search) {
  if (run.match) {
    const number = make("span", "number", `${format.count(run.match.line)}: `);
    return [number, make("span", "quoted", ...marked(run.match.text.trimStart(), search))];
  }
  const rule = run.status === "blocked" ? /refused by (.*)\./.exec(run.reason ?? "")?.[1] : undefined;
  const trouble = (rule ?? run.reason)?.replaceAll("`", "") ?? run.failedStages;
  if (trouble) return [make("span", "", oneLine(trouble))];
  return run.summary && !isLive(run) ? [make("span", "quoted", oneLine(run.summary))] : [];
}

/**
 * @param {string} text
 * @param {string} search
 */
function marked(text, search) {
  const found = new RegExp(format.literal(search), "iu").exec(text);
  if (!found) return [oneLine(text)];
  const [before, after] = [[...text.slice(0, found.index)], text.slice(found.index + found[0].length)];
  const lead = before.length > LEAD ? `…${before.slice(-LEAD).join("")}` : before.join("");
  return [oneLine(lead), make("mark", "", oneLine(found[0])), oneLine(after)];
}
