// Talks to the daemon.

/**
 * @typedef {"running" | "completed" | "failed" | "timed_out" | "stopped" | "blocked" | "lost"} Status
 * @typedef {object} Run
 * @property {string} executionId
 * @property {string} command
 * @property {string} directory
 * @property {string} shell
 * @property {string} session
 * @property {Status} status
 * @property {number | null} exitCode
 * @property {string} startedAt
 * @property {string | null} endedAt
 * @property {number} bytes
 * @property {number} lines
 * @property {number} rawBytes
 * @property {number} shownBytes
 * @property {number} fetchedBytes
 * @property {number} savedBytes
 * @property {string | null} reason
 * @property {boolean} childrenRunning
 * @property {string | null} client
 * @property {number | null} stdinBytes
 * @property {string | null} failedStages
 * @property {string | null} outputLoss
 * @property {string | null} summary Null in the stream.
 * @property {{ line: number, text: string } | null} match Null except in a search.
 * @typedef {{ query?: Record<string, string | number>, method?: string, signal?: AbortSignal, token?: string }} Options
 */

const TOKEN = "shellkeep-token";
/** The daemon sends something every 15 seconds. */
const LONGEST_SILENCE = 40_000;

/** The daemon said no or, with status 0, said nothing. */
export class Failure extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }

  /** Whether the run that was asked about is not kept. */
  get isGone() {
    return this.status === 404 || this.status === 410;
  }
}

/** The words for a failure that its caller shows in place. One that concerns the whole page is reported as well. */
export function explain(/** @type {unknown} */ error) {
  if (!(error instanceof Failure)) throw error;
  if (error.isGone || error.status === 401) reportError(error);
  return error.message;
}

/** @returns {never} */
function unanswered() {
  throw new Failure(0, "The daemon is not answering.");
}

export const isLive = (/** @type {Run} */ run) => run.status === "running" || run.childrenRunning;
export const pathOf = (/** @type {string} */ id) => `/api/executions/${encodeURIComponent(id)}`;
export const hasToken = () => localStorage.getItem(TOKEN) !== null;
export const forgetToken = () => localStorage.removeItem(TOKEN);

/**
 * @param {string} path
 * @param {Options} [options]
 */
export async function request(path, { query = {}, method, signal, token = localStorage.getItem(TOKEN) ?? "" } = {}) {
  const address = new URL(path, location.origin);
  for (const [name, value] of Object.entries(query)) if (value !== "") address.searchParams.set(name, String(value));
  const headers = { Authorization: `Bearer ${encodeURIComponent(token)}` };
  const response = await fetch(address, { method, signal, headers }).catch(unanswered);
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw new Failure(response.status, error ?? `The daemon answered ${response.status}.`);
}

/**
 * @template T
 * @param {Response} response
 * @returns {Promise<T>}
 */
export function body(response) {
  return response.json().catch(unanswered);
}

/**
 * @template T
 * @param {string} path
 * @param {Options} [options]
 * @returns {Promise<T>}
 */
export async function json(path, options) {
  return body(await request(path, options));
}

/**
 * Fails with the reason why a run's output ended midway, which the broken answer itself cannot give.
 * @param {string} id
 * @returns {Promise<never>}
 */
export async function whyBrokenOff(id) {
  await request(pathOf(id));
  throw new Failure(500, "The output broke off before its end.");
}

export async function signIn(/** @type {string} */ ticket) {
  /** @type {{ token: string }} */
  const { token } = await json("/login", { method: "POST", token: ticket });
  localStorage.setItem(TOKEN, token);
}

/**
 * Server-sent events, read by hand because `EventSource` cannot send a token.
 * @param {string} path
 * @param {AbortController} control
 * @returns {AsyncGenerator<{ name: string, data: Run }>}
 */
export async function* events(path, control) {
  const { body } = await request(path, { signal: control.signal });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  while (reader) {
    const watchdog = setTimeout(() => control.abort(), LONGEST_SILENCE);
    const { value } = await reader.read().finally(() => clearTimeout(watchdog));
    if (value === undefined) return;
    const blocks = (unfinished + value).split("\n\n");
    unfinished = blocks.pop() ?? "";
    for (const block of blocks) {
      const [, name, data] = /^event: (\w+)\ndata: (.*)$/s.exec(block) ?? [];
      if (name && data) yield { name, data: JSON.parse(data) };
    }
  }
}
