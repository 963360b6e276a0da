// The list of runs: its search, its filters, and its place in the address.

import assert from "node:assert/strict";
import { test } from "node:test";

import { COMMANDS, choose, eventually, focused, open, press, reads, setHidden } from "./browser.js";
import { Relay } from "./relay.js";
import { Scratch } from "./scratch.js";

const SELECTED = ".run[aria-selected=true] .command";
const address = (page) => page.evaluate(() => Object.fromEntries(new URLSearchParams(location.hash.slice(1))));

test("keys that are pressed before the list has caught up act on the new list", async (t) => {
  const scratch = new Scratch(t);
  for (const command of ["echo kiwi", "echo fig; false", "echo plum", "echo lime"]) await scratch.cli("run", command);
  const relay = await Relay.to(t, scratch);
  const page = await open(t, relay);
  await reads(page, "#command", "echo lime");
  const search = relay.hold(/search=/);
  await press(page, "/", ..."kiwi", "Enter");
  search.release();
  await reads(page, `${SELECTED}, #command`, ["echo kiwi", "echo kiwi"]);
  await focused(page, "runs");

  await press(page, "/", ..."none", "Enter");
  await reads(page, "#no-match h2, #command", ["No run matches", "echo kiwi"]);
  await focused(page, "search");
  await page.click("#clear-filters");
  await reads(page, ".run:first-child .command", "echo lime");
  const failures = relay.hold(/status=/);
  await page.getByRole("radio", { name: "Failed" }).check();
  await press(page, "k");
  failures.release();
  await reads(page, `${SELECTED}, #command`, ["echo fig; false", "echo fig; false"]);
});

test("a slow search does not hold up the next", async (t) => {
  const scratch = new Scratch(t);
  for (const command of ["echo kiwi", "echo plum"]) await scratch.cli("run", command);
  const relay = await Relay.to(t, scratch);
  const page = await open(t, relay);
  const slow = relay.hold(/search=plum/);
  await page.fill("#search", "plum");
  await slow.asked;
  await reads(page, "#searching", "Searching…");
  await page.fill("#search", "kiwi");
  await reads(page, `${COMMANDS}, #searching`, ["echo kiwi"]);
});

test("the search and filters outlast a reload, and follow the back and forward buttons", async (t) => {
  const scratch = new Scratch(t);
  const [passing, failing, other] = ["echo 'a&b #1'", "echo 'a&b #2'; false", "mkdir shop"];
  await scratch.cli("run", other);
  for (const command of [passing, failing]) await scratch.cliIn("shop", "run", command);
  const page = await open(t, scratch);
  await reads(page, "#command", failing);
  await page.locator("#search").pressSequentially("a&b #");
  await page.getByRole("radio", { name: "Done" }).check();
  await reads(page, COMMANDS, [passing]);
  await choose(page, passing);
  await reads(page, "#command", passing);
  await page.click("#folder");
  const run = await page.textContent("#id");
  assert.deepEqual(await address(page), { run, search: "a&b #", status: "done", folder: `${scratch.home}/shop` });

  const has = async (search, status, folder, listed, opened) => {
    await reads(page, `${COMMANDS}, #command`, [...listed, opened]);
    await eventually(async () => {
      const values = ["#search", "#status :checked", "#project"].map((field) => page.inputValue(field));
      assert.deepEqual(await Promise.all(values), [search, status, folder]);
    });
    assert.equal((await address(page)).ticket, undefined);
  };
  const go = (steps) => page.evaluate((steps) => history.go(steps), steps);
  await page.reload();
  await has("a&b #", "done", `${scratch.home}/shop`, [passing], passing);
  await go(-2);
  await has("a&b #", "done", "", [passing], failing);
  await go(-1);
  await has("a&b #", "", "", [failing, passing], failing);
  // All the typing was one step.
  await go(-1);
  await has("", "", "", [failing, passing, other], failing);
  await go(3);
  await has("a&b #", "done", "", [passing], passing);
});

test("a filter that the daemon refuses is explained, and can be cleared", async (t) => {
  const scratch = new Scratch(t);
  await scratch.cli("run", "echo kiwi");
  const page = await open(t, scratch);
  await page.evaluate(() => (location.hash = "folder=relative&status=unheard-of"));
  await reads(page, `${COMMANDS}, #no-match, #list-failure-why`, /^directory must be an absolute path.$/);
  await page.click("#clear-filters");
  await reads(page, `${COMMANDS}, #list-failure`, ["echo kiwi"]);
});

test("older runs are a click away, and stay while the tab is hidden and runs come and go", async (t) => {
  const scratch = new Scratch(t);
  for (let number = 1; number <= 203; number += 1) await scratch.cli("run", `: ${number}`);
  const page = await open(t, scratch);
  await page.click("#older");
  await reads(page, ".run:last-child .command", ": 4");
  await choose(page, /^: 50$/);
  await reads(page, "#command", ": 50");
  const [row, deleted] = [page.locator(".run", { hasText: ": 49" }), await page.textContent("#id")];
  await choose(page, /^: 49$/);
  const { y } = await row.boundingBox();

  await setHidden(page, true);
  for (const command of [": new", ": newer"]) await scratch.cli("run", command);
  await setHidden(page, false);
  await reads(page, ".run:is(:first-child, :last-child) .command", [": newer", ": 4"]);
  assert.ok(Math.abs((await row.boundingBox()).y - y) < 2);
  await reads(page, "#summary", /205 in history/);
  await scratch.cli("history", "--delete", deleted);
  await eventually(async () => assert.equal(await page.locator(".run").count(), 201));
  await page.click("#older");
  await reads(page, ".run:last-child .command, #older", ": 1");
});
