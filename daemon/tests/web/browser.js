// The page in a headless browser: Chromium, or Firefox if TEST_BROWSER says so. Each is found on the PATH, or named by
// CHROMIUM or FIREFOX.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import axe from "axe-core";
import { chromium, firefox } from "playwright-core";

/** Only a hang takes this long, however busy the machine is. */
const PATIENCE = 40_000;

export const COMMANDS = ".run .command";

const onPath = (name) => execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).trim();
const downloadsPath = mkdtempSync(join(tmpdir(), "sk-downloads"));
const LAUNCHERS = {
  chromium: () => {
    const executablePath = onPath(process.env.CHROMIUM ?? "chromium");
    return chromium.launch({ executablePath, downloadsPath, ignoreDefaultArgs: ["--hide-scrollbars"] });
  },
  firefox: () => {
    const executablePath = onPath(process.env.FIREFOX ?? "firefox-esr");
    // This drives a stock Firefox, over WebDriver BiDi. From 1.65 on, Playwright needs a command that ESR lacks.
    return firefox.launch({ executablePath, downloadsPath, channel: "moz-firefox" });
  },
};

export const BROWSER = process.env.TEST_BROWSER ?? "chromium";
const browser = await LAUNCHERS[BROWSER]();
after(async () => {
  await browser.close();
  rmSync(downloadsPath, { recursive: true, force: true });
});

/** The texts of the files that the browser has saved. Playwright has no event for them in Firefox. */
export const downloads = () =>
  readdirSync(downloadsPath).map((name) => readFileSync(join(downloadsPath, name), "utf8"));

/** A new browser profile at `address`. The test fails if the page breaks its policy, throws or leaves its origin. */
export async function visit(t, address, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1400, height: 800 }, ...options });
  context.setDefaultTimeout(PATIENCE);
  const [page, faults] = [await context.newPage(), []];
  page.on("pageerror", (error) => faults.push(error));
  page.on("console", (message) => /Content Security|Trusted/i.test(message.text()) && faults.push(message.text()));
  page.on("request", (sent) => new URL(sent.url()).origin !== new URL(address).origin && faults.push(sent.url()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(address);
  return page;
}

/** As `shellkeep open` would, for a scratch home or a relay to one. */
export async function open(t, site, options) {
  const page = await visit(t, await site.ticket(), options);
  await reads(page, "#connection", "Live");
  return page;
}

export async function eventually(check) {
  for (const deadline = Date.now() + PATIENCE; ; await sleep(30)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** Waits until the visible matches of a selector have this text, or these texts. */
export function reads(page, selector, wanted) {
  return eventually(async () => {
    const texts = await page.locator(selector).filter({ visible: true }).allTextContents();
    if (wanted instanceof RegExp) assert.match(texts.join("\n"), wanted);
    else assert.deepEqual(texts, [wanted].flat());
  });
}

/** The texts of the first and last line of output that are wholly in view. */
export function inView(page) {
  return page.locator("#output").evaluate((view) => {
    const { top } = view.getBoundingClientRect();
    const seen = [...view.querySelectorAll(".line:not(.aside)")].filter((line) => {
      const box = line.getBoundingClientRect();
      return box.top >= top - 1 && box.bottom <= top + view.clientHeight + 1;
    });
    return { first: seen[0]?.textContent, last: seen.at(-1)?.textContent };
  });
}

export const shows = (page, end, text) => eventually(async () => assert.equal((await inView(page))[end], text));
export const focused = (page, id) => page.locator(`#${id}:focus`).waitFor();

/** What an accessibility audit finds in the page as it stands. */
export async function violations(page) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
  return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`));
}

export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

export async function goToLine(page, number) {
  await page.fill("#go-to", String(number));
  await page.press("#go-to", "Enter");
  await page.locator(`.line.current[data-line="${number}"]`).waitFor();
}

/** Clicks the row of the run that has this in its command. */
export const choose = (page, text) => page.locator(COMMANDS, { hasText: text }).click();

/** A headless browser shows all its tabs, so the page is only told that it is hidden or shown. */
export function setHidden(page, isHidden) {
  return page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, isHidden);
}
