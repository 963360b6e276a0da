// The few blocks of a run's output that the page holds at a time.

import { json, pathOf } from "./api.js";

/**
 * @typedef {{ number: number, parts: string[], wholeBytes?: number }} Line
 * @typedef {{ firstLine: number, lastLine: number, bytes: number }} Gap
 * @typedef {{ lines: Map<number, Line>, gaps: Gap[], edition: number }} Block
 */

const BLOCK_LINES = 200;
const MOST_BLOCKS = 30;

const blockOf = (/** @type {number} */ line) => Math.floor((Math.max(line, 1) - 1) / BLOCK_LINES);

export class Lines {
  /** @type {Map<number, Block>} */
  #blocks = new Map();
  /** A block of an earlier edition is still shown, until its replacement has come. */
  #edition = 0;
  #search = "";

  constructor(/** @type {string} */ id) {
    this.id = id;
  }

  /** Has matches of this pattern marked. */
  mark(/** @type {string} */ search) {
    if (search !== this.#search) this.outdate();
    this.#search = search;
  }

  /** A line keeps its identity while its content stays the same. */
  outdate() {
    this.#edition += 1;
  }

  /** @returns {Line | Gap | undefined} */
  at(/** @type {number} */ number) {
    const block = this.#blocks.get(blockOf(number));
    return block?.lines.get(number) ?? block?.gaps.find((gap) => gap.firstLine <= number && number <= gap.lastLine);
  }

  /**
   * The blocks that are missing or out of date.
   * @param {number} first
   * @param {number} last
   */
  lacking(first, last) {
    const indexes = Array.from({ length: blockOf(last) - blockOf(first) + 1 }, (_, index) => blockOf(first) + index);
    return indexes.filter((index) => this.#blocks.get(index)?.edition !== this.#edition);
  }

  async fetch(/** @type {number} */ index) {
    const edition = this.#edition;
    const query = { startLine: index * BLOCK_LINES + 1, limit: BLOCK_LINES, search: this.#search };
    /** @type {{ lines: Line[], gaps: Gap[] }} */
    const { lines, gaps } = await json(`${pathOf(this.id)}/lines`, { query });
    const kept = lines.map((line) => {
      const known = this.#blocks.get(index)?.lines.get(line.number);
      return known && JSON.stringify(known) === JSON.stringify(line) ? known : line;
    });
    this.#blocks.delete(index);
    this.#blocks.set(index, { lines: new Map(kept.map((line) => [line.number, line])), gaps, edition });
    for (const oldest of [...this.#blocks.keys()].slice(0, -MOST_BLOCKS)) this.#blocks.delete(oldest);
  }
}
