// Selecting and copying output, of which only the rows in view are drawn.

import assert from "node:assert/strict";
import { test } from "node:test";

import { eventually, goToLine, inView, open, press, reads, shows } from "./browser.js";
import { Scratch, gate } from "./scratch.js";

const numbers = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index).join("\n");

/** Moves the mouse to just before a character of a line, or with no column past the line's end. */
async function pointAt(page, line, column) {
  const text = page.locator(`.line[data-line="${line}"] .text`, { hasText: /./ });
  const { x, y, width, height, length } = await text.evaluate((text) => {
    const range = new Range();
    range.selectNodeContents(text);
    return { ...range.getBoundingClientRect().toJSON(), length: text.textContent.length };
  });
  await page.mouse.move(column === undefined ? x + width + 20 : x + (width * column) / length + 1, y + height / 2);
}

async function click(page, line, column, { isExtending = false } = {}) {
  await pointAt(page, line, column);
  if (isExtending) await page.keyboard.down("Shift");
  await page.mouse.down();
  await page.mouse.up();
  if (isExtending) await page.keyboard.up("Shift");
}

/** What a paste gives. The page never sees it, so even megabytes cost no drawing. */
async function pasted(page) {
  await page.evaluate(() => {
    const take = (event) => {
      event.preventDefault();
      window.pasted = event.clipboardData.getData("text/plain");
    };
    window.pasted = undefined;
    addEventListener("paste", take, { once: true });
  });
  await page.press("#go-to", "ControlOrMeta+v");
  return (await page.waitForFunction(() => window.pasted !== undefined && [window.pasted])).evaluate(([text]) => text);
}

/** Presses the keys that copy, and returns how that ended. The notice is caught as it comes, since it soon goes. */
async function copy(page) {
  await page.locator("#copied").evaluate((notice) => {
    window.told = new Promise((resolve) => {
      const look = () => notice.textContent.endsWith(".") && resolve(notice.textContent);
      new MutationObserver(look).observe(notice, { childList: true });
    });
  });
  await press(page, "ControlOrMeta+c");
  return (await page.waitForFunction(() => window.told)).jsonValue();
}

async function copied(page, notice) {
  assert.match(await copy(page), notice);
  return pasted(page);
}

test("a drag across a scroll copies every line", async (t) => {
  const scratch = new Scratch(t);
  await scratch.cli("run", "seq 1000");
  const page = await open(t, scratch);
  await pointAt(page, 2, 0);
  await page.mouse.down();
  await pointAt(page, 10);
  await page.locator("#output").evaluate((view) => (view.scrollTop = 80 * 20));
  await shows(page, "first", "81");
  await pointAt(page, 99);
  await pointAt(page, 100);
  await page.mouse.up();
  assert.equal(await copied(page, /^Copied 99 lines/), numbers(2, 100));
});

test("a drag past the edge scrolls, and ends at a line that was in view", async (t) => {
  const scratch = new Scratch(t);
  await scratch.cli("run", "seq 90000");
  const page = await open(t, scratch);
  await pointAt(page, 2, 0);
  await page.mouse.down();
  await pointAt(page, 10);
  const { x, y, height } = await page.locator("#output").boundingBox();
  await page.mouse.move(x + 200, y + height + 12, { steps: 4 });
  await eventually(async () => assert.ok((await inView(page)).first > 60));
  await page.mouse.up();
  const lines = (await copied(page, /^Copied/)).trimEnd().split("\n");
  assert.equal(lines.join("\n"), numbers(2, lines.length + 1));
  assert.ok(lines.length > 60 && lines.length < 80_000, `${lines.length} lines`);
});

test("a selection reaches backwards over lines that were never loaded, from and to the middle of a line", async (t) => {
  const scratch = new Scratch(t);
  await scratch.cli("run", "seq 300000");
  const page = await open(t, scratch);
  await goToLine(page, 250000);
  await click(page, 250000, 2);
  await goToLine(page, 12);
  await click(page, 12, 1, { isExtending: true });
  await press(page, "End");
  await shows(page, "last", "300000");
  assert.ok((await page.locator(".line").count()) < 150);
  assert.ok((await copied(page, /^Copied 249,989 lines/)) === `2\n${numbers(13, 249999)}\n25`);
});

test("select all takes the whole output, long lines included, unless that is too much", async (t) => {
  const scratch = new Scratch(t);
  await scratch.cli("run", "printf '%90000s\\n' start; seq 2 5000; printf '%90000s' end");
  const page = await open(t, scratch);
  await reads(page, ".line[data-line='2']", "2");
  await page.press("#output", "ControlOrMeta+a");
  const whole = `${"start".padStart(90000)}\n${numbers(2, 5000)}\n${"end".padStart(90000)}`;
  assert.ok((await copied(page, /^Copied 5,001 lines/)) === whole);

  await scratch.cli("run", "yes $(printf '%0999d' 0) | head -n 21000");
  await page.click(".run:first-child:has-text('yes')");
  await reads(page, "#output-size", /^21,000 lines/);
  await page.press("#output", "ControlOrMeta+a");
  assert.match(await copy(page), /^Nothing was copied. .*over 20.0 MB.*Download/);
});

test("a selection outlasts new output, and holds the view still", async (t) => {
  const scratch = new Scratch(t);
  await scratch.cli("run", "--background", `seq 5; printf 'sixth '; ${gate("go")}; seq 6 900; sleep 600`);
  const page = await open(t, scratch);
  await shows(page, "last", "sixth ");
  await click(page, 4, 0);
  await click(page, 6, 3, { isExtending: true });
  await page.locator("#follow").waitFor();
  scratch.write("go");
  await reads(page, ".line[data-line='6'], .line[data-line='9']", ["sixth 6", "9"]);
  await shows(page, "first", "1");
  assert.equal(await copied(page, /^Copied 3 lines/), "4\n5\nsix");
});
