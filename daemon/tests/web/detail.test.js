// The open run: its buttons, its replies, and what it says when it cannot be read.

import assert from "node:assert/strict";
import { test } from "node:test";

import { COMMANDS, choose, open, reads, shows } from "./browser.js";
import { Relay } from "./relay.js";
import { Scratch } from "./scratch.js";

test("a busy button belongs to its own run", async (t) => {
  const scratch = new Scratch(t);
  for (const name of ["one", "two"]) await scratch.cli("run", "--background", `echo ${name}; sleep 600`);
  const relay = await Relay.to(t, scratch);
  const page = await open(t, relay);
  await reads(page, ".line", "two");
  const slow = relay.hold(new RegExp(`${await page.textContent("#id")}/(stop|output)`));
  await page.click("#download");
  await page.click("#stop");
  await reads(page, "#stop, #download", ["Stopping…", "Downloading…"]);
  await choose(page, "one");
  await reads(page, "#stop, #download, .line", ["Stop", "Download", "one"]);
  await page.click("#stop");
  await reads(page, ".run b, #outcome", ["Running", "Stopped", "Stopped"]);
  await choose(page, "two");
  await reads(page, "#stop", "Stopping…");
  slow.release();
  await reads(page, ".run b, #outcome, #stop, #download", ["Stopped", "Stopped", "Stopped", "Download"]);
});

test("the list and the open run agree while the daemon is down, and catch up when it is back", async (t) => {
  const scratch = new Scratch(t);
  await scratch.cli("run", "echo kiwi; false");
  await scratch.cli("run", "--background", "echo fig; sleep 600");
  const page = await open(t, scratch);
  await reads(page, ".line", "fig");
  await scratch.stopDaemon();
  await reads(page, "#connection, #notices code", ["Disconnected", "shellkeep open"]);
  const states = ".run[aria-selected=true] :is(.command, b), #outcome, #stop, #command";
  await reads(page, states, ["echo fig; sleep 600", "Last seen running", "Last seen running", "echo fig; sleep 600"]);
  assert.ok((await page.textContent("#timing")).endsWith(await page.textContent(".run .took")));

  await choose(page, "kiwi");
  await reads(page, states, ["echo kiwi; false", "Failed, exit 1", "Failed, exit 1", "echo kiwi; false"]);
  await reads(page, "#unread, #no-reply", ["The daemon is not answering.", "The daemon is not answering."]);
  await page.evaluate(() => history.back());
  await reads(page, "#command", "echo fig; sleep 600");
  await choose(page, "kiwi");
  await page.fill("#find", "kiwi");
  await reads(page, "#found", "Not searched");
  await page.getByRole("radio", { name: "Failed" }).check();
  await reads(page, `${COMMANDS}, #no-match, #list-failure-why`, "The daemon is not answering.");

  await scratch.cli("run", "echo back; false");
  await reads(page, `#connection, #notices p, ${COMMANDS}`, ["Live", "echo back; false", "echo kiwi; false"]);
  await reads(page, "#found, .line mark, #unread, #no-reply", ["1 of 1", "kiwi"]);
  await page.evaluate(() => (location.hash = "run=20200101-000000-0000"));
  await reads(page, "#no-run-why", /no such run/);
});

test("only shellkeep's own markers are links", async (t) => {
  const scratch = new Scratch(t);
  const lookalikes = ["[error at line 12]", "oh [line 3]", "[lines 2-5 omitted]", "[similar, in lines 7-9, at a.c:1]"];
  scratch.write("said", `${lookalikes.join("\n")}\n`);
  await scratch.cli("run", "cat said; seq 5 20000");
  const page = await open(t, scratch);
  await reads(page, "#replies .link", /^\[lines \d{3,}-\d+ omitted\]$/);
  assert.ok((await page.textContent("#replies pre")).startsWith(lookalikes.join("\n")));
  const first = /\d+/.exec(await page.textContent("#replies .link"))[0];
  await page.click("#replies .link");
  await reads(page, ".line.current", first);
  await page.press("#output", "Home");
  await shows(page, "first", lookalikes[0]);
});
