import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import {
  BROWSER,
  COMMANDS,
  downloads,
  eventually,
  focused,
  inView,
  open,
  press,
  reads,
  shows,
  violations,
  visit,
} from "./browser.js";
import { Scratch, gate } from "./scratch.js";

test("only a fresh ticket signs a browser in, and it leaves no trace", async (t) => {
  const scratch = new Scratch(t);
  const stranger = await visit(t, (await scratch.url()).href);
  await reads(stranger, "#locked", /not signed in[^]*shellkeep open/);
  const address = await scratch.ticket();
  await stranger.goto(address);
  await reads(stranger, "#no-runs h2", "Nothing has run yet");
  assert.equal(new URL(stranger.url()).hash, "");
  assert.ok(!JSON.stringify(await stranger.context().storageState()).includes(scratch.token()));
  await reads(await visit(t, address), "#locked-title", "This link has been used or has expired");
  await stranger.reload();
  await reads(stranger, "#connection", "Live");
  rmSync(join(scratch.state, "page-token"));
  await stranger.fill("#search", "anything");
  await reads(stranger, "#locked-title", "This browser is no longer signed in");
});

test("runs appear live, and can be filtered and searched", async (t) => {
  const scratch = new Scratch(t, "[rules]\ndeny = ['git push']\n");
  const page = await open(t, scratch);
  const [kiwi, failing, refused] = ["printf 'ki%s\\n' wi", "echo oh; exit 3", "git push -f"];
  for (const command of [kiwi, failing, refused]) await scratch.cli("run", command);
  await reads(page, COMMANDS, [refused, failing, kiwi]);
  await eventually(async () => {
    const [runs, failures, saved] = await page.locator("#charts strong").allTextContents();
    assert.deepEqual([runs, failures, saved[0]], ["3", "1", "−"]);
  });
  await page.getByRole("radio", { name: "Refused" }).check();
  await reads(page, ".run :is(b, .excerpt)", /^Refused\nthe deny rule git push/);
  await page.click(".run");
  await reads(page, ".callout", /is refused by the deny rule git push/);
  await page.fill("#search", "KIWI");
  await page.click("#clear-filters");
  await page.fill("#search", "KIWI");
  await reads(page, COMMANDS, [kiwi]);
  await page.click(".run");
  await reads(page, ".line mark", "kiwi");
  await scratch.cli("run", "echo fig");
  await scratch.cli("run", "echo kiwi");
  await reads(page, COMMANDS, ["echo kiwi", kiwi]);
  await reads(page, "#summary", /5 in history/);
  await scratch.cli("history", "--delete", await page.textContent("#id"));
  await reads(page, COMMANDS, ["echo kiwi"]);
  await reads(page, "#no-run-why", /has expired/);
});

test("markup in a command, its output, its folder and a refusal stays text", async (t) => {
  const scratch = new Scratch(t);
  const markup = `<img src=x onerror="document.title=1"><script>document.title=2</script><b id="planted">&amp;`;
  const command = `echo '${markup}'`;
  await scratch.cli("run", "mkdir '<u>here'");
  await scratch.cli("run", "--deny", "echo", command);
  await scratch.cliIn("<u>here", "run", command);
  const page = await open(t, scratch);
  await reads(page, "#command", command);
  await reads(page, ".line", markup);
  await reads(page, "#folder", "~/<u>here");
  assert.equal((await page.textContent("#replies pre")).trim(), markup);
  await page.fill("#find", "<script>");
  await reads(page, ".line mark", "<script>");
  await page.click(".run[data-status=blocked]");
  await reads(page, ".callout", /<img src=x/);
  await scratch.cli("run", "echo a\u202eb");
  await reads(page, ".run:first-child .command", "echo a\\u{202e}b");
  assert.equal(await page.locator("#app :is(img, script, u, #planted)").count(), 0);
  assert.equal(await page.title(), "shellkeep");
  const policy = (await fetch(await scratch.url())).headers.get("content-security-policy");
  assert.match(policy, /^default-src 'none'; script-src 'self';.*require-trusted-types-for 'script'/);
  assert.doesNotMatch(policy, /unsafe|\*/);
});

test("a live run is followed, searched as it grows, and stopped", async (t) => {
  const scratch = new Scratch(t);
  const steps = ["seq 300", gate("a"), "seq 301 600", gate("b"), "echo late", "sleep 600"];
  await scratch.cli("run", "--background", steps.join("; "));
  const page = await open(t, scratch);
  await shows(page, "last", "300");
  scratch.write("a");
  await shows(page, "last", "600");
  await page.press("#output", "Home");
  await shows(page, "first", "1");
  await page.click("#follow");
  await shows(page, "last", "600");
  await page.fill("#find", "late");
  await reads(page, "#found", "No match");
  scratch.write("b");
  await reads(page, ".line.current", "late");
  await page.click("#stop");
  await reads(page, "#outcome, .run b", ["Stopped", "Stopped"]);
  assert.equal(JSON.parse(await scratch.cli("status", "--json")).running, 0);
  assert.equal(await page.isVisible("#stop"), false);
});

test("every line of millions can be reached, while few are loaded", async (t) => {
  const scratch = new Scratch(t);
  // At full height this would be taller than any browser allows.
  await scratch.cli("run", "seq 2000000");
  const page = await open(t, scratch);
  let blocks = 0;
  page.on("request", (request) => (blocks += request.url().includes("/lines")));
  await shows(page, "first", "1");
  await page.press("#output", "End");
  await shows(page, "last", "2000000");
  await page.press("#output", "ArrowUp");
  await shows(page, "last", "1999999");
  await page.locator("#output").evaluate((view) => (view.scrollTop = (view.scrollHeight - view.clientHeight) / 2));
  await eventually(async () => assert.ok(Math.abs((await inView(page)).first - 1_000_000) < 100));
  const { first } = await inView(page);
  await page.hover("#output");
  await page.mouse.wheel(0, 60);
  await shows(page, "first", String(Number(first) + 3));
  await page.fill("#go-to", "1,234,567");
  await page.press("#go-to", "Enter");
  await reads(page, ".line.current", "1234567");
  await page.fill("#find", "777777");
  await reads(page, "#found, .line.current", ["1 of 2", "777777"]);
  await page.press("#find", "Shift+Enter");
  await reads(page, ".line.current", "1777777");
  await page.click("#regex");
  await page.fill("#find", "(");
  await reads(page, "#found", "Invalid pattern");
  const omission = page.locator("#replies button").first();
  await omission.click();
  await reads(page, ".line.current", /\d+/.exec(await omission.textContent())[0]);
  assert.ok((await page.locator(".line").count()) < 150 && blocks < 40, `${blocks} blocks`);
});

test("a long line, lines that were not stored, and the download", async (t) => {
  const scratch = new Scratch(t, "[limits]\noutput_bytes = '1MB'\n");
  await scratch.cli("run", "printf '%90000s\\n' needle; seq 2 500000");
  const page = await open(t, scratch);
  await reads(page, ".line:first-child .note", /part of 90.0 KB/);
  await page.fill("#find", "needle");
  await reads(page, ".line mark", "needle");
  await page.fill("#go-to", "250000");
  await page.press("#go-to", "Enter");
  await reads(page, ".unstored .note", /^Lines [\d,]+–[\d,]+ \(.* MB\) were not stored. $/);
  // The note stays at the top of the view, so it must not be scrolled to.
  const { x, y } = await page.getByRole("button", { name: "Skip" }).boundingBox();
  await page.mouse.click(x + 5, y + 5);
  await reads(page, ".line.current", /^\d+$/);
  await page.click("#download");
  await eventually(() => assert.match(downloads().join(), /^ {89994}needle\n2\n[^]*\n500000\n$/));
});

test("the keyboard is enough", async (t) => {
  const scratch = new Scratch(t);
  for (const command of ["seq 30", "echo two", "echo three"]) await scratch.cli("run", command);
  const page = await open(t, scratch);
  await reads(page, "#command", "echo three");
  await press(page, "j");
  await reads(page, "#command", "echo two");
  await press(page, "Escape", "ArrowDown", "Enter");
  await reads(page, "#command", "seq 30");
  await focused(page, "output");
  await press(page, "f", "3");
  await reads(page, "#found", "1 of 4");
  await press(page, "Enter", "Tab", "n");
  await reads(page, ".line.current", "23");
  await press(page, "?");
  await reads(page, "#keys-title", "Keys");
  await press(page, "Escape", "/", "t", "w", "o");
  await reads(page, COMMANDS, ["echo two"]);
  await press(page, "Enter");
  await reads(page, "#command", "echo two");
});

test("a narrow window shows the list and the run in turn", async (t) => {
  const scratch = new Scratch(t);
  await scratch.cli("run", `seq 100 # ${"long".repeat(100)}`);
  const page = await open(t, scratch, { viewport: { width: 360, height: 700 } });
  const fits = async () => assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  await fits();
  await page.click(".run");
  await shows(page, "first", "1");
  assert.equal(await page.isVisible("#runs"), false);
  await fits();
  await page.goBack();
  await page.click(".run");
  await page.click("#back");
  await focused(page, "runs");
  await scratch.cli("stop");
  await reads(page, "#connection", "Disconnected");
  await fits();
});

test("light and dark both pass an accessibility audit", async (t) => {
  const scratch = new Scratch(t);
  await scratch.cli("run", "--deny", "rm", "rm x");
  await scratch.cli("run", "--background", "sleep 600");
  await scratch.cli("run", "seq 20000; false");
  const page = await open(t, scratch, { reducedMotion: "reduce" });
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const backgrounds = [];
  for (const theme of ["auto", "dark"]) {
    await reads(page, "#theme", `Theme: ${theme}`);
    for (const status of ["failed", "running", "blocked"]) {
      await page.click(`.run[data-status=${status}]`);
      await page.locator(`#run[data-status=${status}]`).waitFor();
      assert.deepEqual(await violations(page), []);
    }
    backgrounds.push(await background());
    await page.click("#theme");
  }
  assert.notEqual(backgrounds[0], backgrounds[1]);
  // Firefox cannot be told that the system is dark.
  if (BROWSER === "firefox") return;
  await page.emulateMedia({ colorScheme: "dark" });
  assert.equal(await background(), backgrounds[0]);
  await page.click("#theme");
  await page.click("#theme");
  await reads(page, "#theme", "Theme: auto");
  assert.equal(await background(), backgrounds[1]);
});
