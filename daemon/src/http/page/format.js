// Words numbers, times and paths for people.

let home = "";

export function setHome(/** @type {string | null} */ path) {
  home = path ?? "";
}

export const count = (/** @type {number} */ number) => number.toLocaleString("en");

/**
 * @param {number} number
 * @param {string} noun
 */
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export function size(/** @type {number} */ bytes) {
  const units = ["B", "KB", "MB", "GB", "TB"];
  const power = Math.min(Math.floor(Math.log10(Math.abs(bytes) || 1) / 3), units.length - 1);
  const amount = Math.abs(bytes) / 1000 ** power;
  return `${bytes < 0 ? "−" : ""}${amount.toFixed(power && amount < 100 ? 1 : 0)} ${units[power]}`;
}

/**
 * @param {number} milliseconds
 * @param {boolean} isFinal Fractions of a second would flicker in one that still grows.
 */
export function duration(milliseconds, isFinal) {
  const seconds = Math.floor(milliseconds / 1000);
  if (isFinal && seconds < 10) return seconds ? `${(milliseconds / 1000).toFixed(1)} s` : `${milliseconds} ms`;
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function age(/** @type {string} */ time) {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 60) return minutes < 1 ? "now" : `${minutes} min ago`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h ago`;
  return new Date(time).toLocaleDateString(undefined, { month: "short", day: "numeric" });
}

export function moment(/** @type {string} */ time) {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
}

/**
 * The time of day, with the date too if that is not the date of `since`.
 * @param {string} time
 * @param {string} [since]
 */
export function clock(time, since = time) {
  const isSameDay = new Date(time).toDateString() === new Date(since).toDateString();
  return isSameDay ? new Date(time).toLocaleTimeString(undefined, { timeStyle: "medium" }) : moment(time);
}

export const sentence = (/** @type {string} */ words) => words[0].toUpperCase() + words.slice(1).replace(/\.?$/, ".");

/** A pattern that matches just this text, here and in the daemon. */
export const literal = (/** @type {string} */ text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

export function folder(/** @type {string} */ path) {
  const rest = path.slice(home.length);
  return visible(home.length > 1 && path.startsWith(home) && /^([\\/]|$)/.test(rest) ? `~${rest}` : path);
}

/** Spells out the characters that would hide or reorder parts of a command. */
export function visible(/** @type {string} */ text) {
  const spell = (/** @type {string} */ character) => `\\u{${character.charCodeAt(0).toString(16)}}`;
  return text.replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}\u200b]/gu, spell);
}
