// The page in headless Chromium, which is found on the PATH or named by CHROMIUM.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { chromium } from "playwright-core";

/** Only a hang takes this long, however busy the machine is. */
const PATIENCE = 40_000;

const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
const browser = await chromium.launch({ executablePath, ignoreDefaultArgs: ["--hide-scrollbars"] });
after(() => browser.close());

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

/** As `shellkeep open` would. */
export async function open(t, scratch, options) {
  const page = await visit(t, (await scratch.cli("open", "--print")).trim(), options);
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
    const seen = [...view.querySelectorAll(".line")].filter((line) => {
      const box = line.getBoundingClientRect();
      return box.top >= top - 1 && box.bottom <= top + view.clientHeight + 1;
    });
    return { first: seen[0]?.textContent, last: seen.at(-1)?.textContent };
  });
}

export const shows = (page, end, text) => eventually(async () => assert.equal((await inView(page))[end], text));
export const focused = (page, id) => page.locator(`#${id}:focus`).waitFor();
