// One row of the output.

/** @import { Gap, Line } from "./lines.js" */
import { link, make } from "./dom.js";
import { count, size } from "./format.js";

/** It stays the same element while its content comes and changes, since a selection may end in it. */
export class LineRow {
  /** @type {Line | Gap | undefined} */
  content;
  #hasNote = false;
  /** Holds the line's text and nothing else, so that an offset in one is an offset in the other. */
  #text = make("span", "text");
  element = make("div", "line", this.#text);

  constructor(/** @type {number} */ number) {
    this.element.dataset.line = String(number);
  }

  /**
   * @param {Line | Gap | undefined} content
   * @param {((line: number) => void) | undefined} skipTo Given to the one row of a gap that is to describe it.
   */
  show(content, skipTo) {
    if (content === this.content && Boolean(skipTo) === this.#hasNote) return;
    [this.content, this.#hasNote] = [content, Boolean(skipTo)];
    while (this.#text.previousSibling) this.#text.previousSibling.remove();
    this.element.classList.toggle("unstored", Boolean(content && "firstLine" in content));
    const parts = content && "parts" in content ? content.parts : [];
    this.#text.replaceChildren(
      ...parts.flatMap((part, at) => (at % 2 ? [make("mark", "", ...flat(part))] : flat(part))),
    );
    if (content && "parts" in content) {
      if (content.wholeBytes)
        this.#text.before(make("span", "note", `[part of ${size(content.wholeBytes)}; see Download] `));
    } else if (content && skipTo) {
      const { firstLine, lastLine, bytes } = content;
      const note = `Lines ${count(firstLine)}–${count(lastLine)} (${size(bytes)}) were not stored. `;
      const skip = link("Skip", () => skipTo(lastLine + 1));
      this.#text.before(make("span", "note", note), skip);
    }
  }
}

/** A stored line that moves the cursor has several rows, but only the height of one. */
function flat(/** @type {string} */ text) {
  const pieces = text.split(/(\n)/).filter(Boolean);
  return pieces.map((piece) => (piece === "\n" ? make("span", "break", piece) : piece));
}
