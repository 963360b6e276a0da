// The open run: its buttons, its replies, and what it says when it cannot be read.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Agent } from "./agent.js";
import { COMMANDS, choose, eventually, open, reads, shows, violations } from "./browser.js";
import { Relay } from "./relay.js";
import { Scratch, gate } from "./scratch.js";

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

test("every reply is shown in order, as it is sent", async (t) => {
  const scratch = new Scratch(t);
  const agent = await Agent.connect(t, scratch, "pilot");
  const sent = [await agent.run(`echo one; ${gate("a")}; echo two; ${gate("b")}; echo three`, { background: true })];
  const page = await open(t, scratch);
  await reads(page, ".reply pre", sent);
  const executionId = await page.textContent("#id");
  const ask = async (parameters) => sent.push(await agent.call("get_command_output", { executionId, ...parameters }));
  scratch.write("a");
  await ask({ until: "two" });
  await ask({ search: "one" });
  await reads(page, ".reply pre", sent);
  scratch.write("b");
  await ask({ wait: 40 });
  await reads(page, ".reply pre", sent);
  await reads(page, ".reply:last-child h3", /^Reply 4\d+:\d\d:\d\d.* · \d+ B$/);
  assert.deepEqual(await violations(page), []);

  // More than the daemon gives at a time, of a run that has ended.
  while (sent.length < 105) await ask({ startLine: (sent.length % 3) + 1 });
  await reads(page, ".reply pre", sent);
  const distanceToEnd = (list) => list.scrollHeight - list.clientHeight - list.scrollTop;
  await eventually(async () => assert.ok((await page.locator("#replies").evaluate(distanceToEnd)) < 2));
  await page.reload();
  await reads(page, ".reply pre", sent);
  await reads(page, "#reply-size", /^105 replies/);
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

test("each form of marker is known, and no other mention of a line", async (t) => {
  const page = await open(t, new Scratch(t));
  // What is to become a link stands between « and ».
  const replies = [
    "«[line 4 omitted]»\nFAILED test_a «[lines 5-9 abridged]»\nFAILED test_b «[lines 10-12]»",
    "start«[line 7: 52000 bytes omitted]»end",
    "«[lines 3-9 were not stored: 2 MB]»",
    "«[lines 3-9 (2 MB) were over the size limit: not stored, not retrievable]»",
    "«[lines 3-9 (2 MB) met a full disk: not stored, not retrievable]»",
    "«[to read on, start at line 40]»",
    "[same error as test_x[a-1], in «lines 61-90»:\n test_y]\n[similar: 3 more, in «lines 5-8»]",
    "[others, in «line 6», at a.py:3]\n[the same at run.sh line 3]",
    "[diff of 9 files, +4 -2. Not shown in full: [id].js (+1 -1) at «line 5»; more from «line 20»]",
    "[«line 8» matches: ready; still running at line 9, executionId 1]",
    "[error at line 12]\n[line 3] Error: oh\nf(x) at line 3; [see line 4]\n[lines 2-3 are wrong]",
  ];
  const marked = await page.evaluate(async (replies) => {
    const { findMarkers } = await import("/markers.js");
    const mark = (text, { start, label }) => `${text.slice(0, start)}«${label}»${text.slice(start + label.length)}`;
    const plain = replies.map((reply) => reply.replace(/[«»]/g, ""));
    return plain.map((text) => findMarkers(text).reduceRight(mark, text));
  }, replies);
  assert.deepEqual(marked, replies);
});
