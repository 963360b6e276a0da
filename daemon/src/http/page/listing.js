// The runs that match one set of filters, from the newest down to as far as the user has asked.

/** @import { Run } from "./api.js" */
import { Failure, body, explain, isLive, request } from "./api.js";
import { paced, sleep } from "./dom.js";

/** @typedef {{ search: string, status: string, directory: string }} Query */

const PAGE = 100;
const LARGEST_PAGE = 1000;
/** So many new runs may come before the oldest make room, since a page that is left open must not grow for ever. */
const SPARE_ROOM = 1000;
/** Ids sort by time, and all of them between these two. */
const [OLDEST, NEWEST] = ["", "~"];

export class Listing {
  /** @type {Map<string, Run>} */
  runs = new Map();
  /** Why the runs are not all here, or empty. */
  failure = "";
  /** Whether older runs are being looked for. */
  isFilling = false;

  /** Runs older than this have not been asked for, or not been searched. */
  #frontier = NEWEST;
  /** Runs from this one on may have changed in a way that only the daemon can tell. */
  #staleFrom = NEWEST;
  #wanted = PAGE;
  /** @type {Set<(() => void)[]>} For each request under way, the news since, which may be newer than its answer. */
  #meanwhile = new Set();
  #control = new AbortController();
  #onChange;

  /**
   * @param {Query} query
   * @param {() => void} onChange
   */
  constructor(query, onChange) {
    this.query = query;
    this.#onChange = onChange;
  }

  /** Whether there is anything to show yet, be it a failure. */
  get isAnswered() {
    return this.#frontier !== NEWEST || Boolean(this.failure);
  }

  get hasOlder() {
    return this.#frontier !== OLDEST;
  }

  newestFirst() {
    return [...this.runs.keys()].sort().reverse();
  }

  /** Ends its requests, which also ends their searches in the daemon. */
  close() {
    this.#control.abort();
  }

  /** Asks for older runs until there are enough. A search that runs out of time goes on where it ended. */
  async fill() {
    if (this.isFilling) return;
    [this.isFilling, this.failure] = [true, ""];
    await this.#attempt(async () => {
      while (this.hasOlder && this.runs.size < this.#wanted) {
        this.#onChange();
        await this.#read(this.#frontier, OLDEST, Math.min(this.#wanted - this.runs.size, LARGEST_PAGE));
      }
    });
    this.isFilling = false;
    this.#onChange();
  }

  showOlder() {
    this.#wanted = this.runs.size + PAGE;
    this.fill();
  }

  /** Asks again for all that is listed, as after a time without news. */
  recheck() {
    this.#outdate(OLDEST);
    if (this.failure) this.fill();
  }

  /** Takes news of a run. Only the daemon can tell whether it matches a search, and what its closing line is. */
  update(/** @type {Run} */ run) {
    this.#meanwhile.forEach((news) => news.push(() => this.update(run)));
    const [id, known] = [run.executionId, this.runs.get(run.executionId)];
    const statuses = this.query.status.split(",");
    const fits = !this.query.status || statuses.includes(run.status) || (statuses.includes("running") && isLive(run));
    if (!fits) return this.remove(id);
    if (id >= this.#frontier && (!known || (isLive(known) && !isLive(run)))) this.#outdate(id);
    if (!known) return;
    // News has neither, and the last line of a live run is no closing line.
    this.runs.set(id, { ...run, match: known.match, summary: isLive(known) ? null : known.summary });
    this.#onChange();
  }

  remove(/** @type {string} */ id) {
    this.#meanwhile.forEach((news) => news.push(() => this.remove(id)));
    if (this.runs.delete(id)) this.#onChange();
  }

  #outdate(/** @type {string} */ from) {
    if (from < this.#staleFrom) this.#staleFrom = from;
    this.#renew();
  }

  #renew = paced(150, async () => {
    const [from, began] = [this.#staleFrom, performance.now()];
    this.#staleFrom = NEWEST;
    await this.#attempt(async () => {
      const limit = from === OLDEST ? Math.min(this.runs.size + PAGE, LARGEST_PAGE) : PAGE;
      for (let before = NEWEST; before > from && before > this.#frontier;) {
        before = await this.#read(before, this.#frontier, limit);
        this.#onChange();
      }
    });
    if (!this.failure) this.fill();
    // A command that keeps printing must not keep the daemon searching.
    if (this.query.search) await sleep((performance.now() - began) * 2);
  });

  /**
   * Replaces a stretch of the list with the daemon's answer, and returns where that stretch ends.
   * @param {string} before
   * @param {string} floor Older runs are left as they are.
   * @param {number} limit
   */
  async #read(before, floor, limit) {
    /** @type {(() => void)[]} */
    const news = [];
    this.#meanwhile.add(news);
    const { runs, end } = await this.#ask(before, limit).finally(() => this.#meanwhile.delete(news));
    const reached = end > floor ? end : floor;
    const isCovered = (/** @type {string} */ id) => reached <= id && id < before;
    for (const id of this.runs.keys()) if (isCovered(id)) this.runs.delete(id);
    for (const run of runs) if (isCovered(run.executionId)) this.runs.set(run.executionId, run);
    if (before === this.#frontier) this.#frontier = reached;
    const [last, ...surplus] = this.newestFirst().slice(this.#wanted + SPARE_ROOM - 1);
    surplus.forEach((id) => this.runs.delete(id));
    if (surplus.length) this.#frontier = last;
    news.forEach((take) => take());
    return reached;
  }

  /**
   * @param {string} before
   * @param {number} limit
   */
  async #ask(before, limit) {
    const query = { ...this.query, before: before === NEWEST ? "" : before, limit };
    const response = await request("/api/executions", { query, signal: this.#control.signal });
    /** @type {Run[]} */
    const runs = await body(response);
    const [lastListed, lastSearched] = [runs[limit - 1]?.executionId, response.headers.get("Shellkeep-Before")];
    const end = [lastListed ?? OLDEST, lastSearched ?? OLDEST].sort()[1];
    if (end >= before) throw new Failure(408, "The search ran out of time before it got any further.");
    return { runs, end };
  }

  async #attempt(/** @type {() => Promise<void>} */ work) {
    try {
      await work();
    } catch (error) {
      if (this.#control.signal.aborted) return;
      this.failure = explain(error);
      this.#onChange();
    }
  }
}
