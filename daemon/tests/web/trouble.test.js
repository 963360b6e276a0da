// What the page says when a run, its output or the history is not as it should be.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { test } from "node:test";

import { Agent } from "./agent.js";
import { COMMANDS, choose, downloads, eventually, open, press, reads, violations } from "./browser.js";
import { Relay } from "./relay.js";
import { Scratch, gate } from "./scratch.js";

const SELECTED = ".run[aria-selected=true]";

test("input, a failed stage and a call that could not start are marked, in light and dark", async (t) => {
  const scratch = new Scratch(t);
  const agent = await Agent.connect(t, scratch, "pilot");
  const page = await open(t, scratch, { reducedMotion: "reduce" });
  await agent.run("true");
  await agent.run("bash", { stdin: "echo from a script\n" });
  await agent.run("sh -c 'echo oh; exit 101' | tail");
  await agent.run("make", { workingDir: `${scratch.home}/missing` });
  await reads(page, ".run :is(b, .tag)", ["Could not start", "Pipeline failed", "stdin"]);
  const colour = (selector) => page.locator(selector).evaluate((sign) => getComputedStyle(sign).color);
  const green = await colour(".run:last-child .sign");

  await choose(page, "bash");
  await reads(page, "#outcome, #stdin, .callout", ["Done", "19 B, not stored"]);
  await choose(page, "tail");
  await reads(page, `${SELECTED} .excerpt, #outcome, #stdin, .callout p`, [
    "stage 1 (sh) exited 101",
    "Pipeline failed",
    "Stage 1 (sh) exited 101.",
  ]);
  assert.ok(![await colour(`${SELECTED} .sign`), await colour("#outcome")].includes(green));
  assert.deepEqual(await violations(page), []);
  await page.click("#theme");
  assert.deepEqual(await violations(page), []);
  await choose(page, "make");
  await reads(page, "#outcome, .callout h2, #panes, #stop", ["Could not start", "It could not start"]);
  await reads(page, ".callout", /missing/);
  assert.deepEqual(await violations(page), []);
});

test("a run whose keeper died says that output may be missing", async (t) => {
  const scratch = new Scratch(t);
  // The shell's parent is its keeper.
  await scratch.cli("run", "--background", `echo before; ${gate("go")}; kill -9 $PPID; touch killed; sleep 600`);
  const page = await open(t, scratch);
  await reads(page, ".line, .tag, .callout", "before");
  // A daemon that saw it happen would end the command at once.
  await scratch.stopDaemon();
  scratch.write("go");
  await eventually(() => assert.ok(existsSync(join(scratch.home, "killed"))));
  await scratch.cli("history");
  await reads(page, ".tag, .callout h2", ["output lost", "Output may be missing"]);
  await reads(page, ".callout p", /^The process that watched it died.*\.$/);
  await page.click("#stop");
  await reads(page, "#stop, .tag, .line", ["output lost", "before"]);

  await scratch.cli("run", "kill -9 $PPID # at once");
  await choose(page, "at once");
  await reads(page, "#outcome, .callout:first-child h2", ["Lost", "Its result is not known"]);
});

test("a history that cannot be written is told of for as long as that lasts", async (t) => {
  const scratch = new Scratch(t);
  const page = await open(t, scratch);
  const database = new DatabaseSync(join(scratch.state, "history.db"), { timeout: 40_000 });
  database.exec("BEGIN IMMEDIATE");
  await scratch.cli("run", "echo meanwhile");
  await reads(page, "#notices p", /^Needs attention: .*history/).finally(() => database.close());
  await reads(page, "#notices p, .line, .reply pre", ["meanwhile", "meanwhile\n"]);
});

test("an unreadable history is not taken for an empty one, or for a daemon that is down", async (t) => {
  const scratch = new Scratch(t);
  await scratch.cli("run", "seq 1000");
  const relay = await Relay.to(t, scratch);
  const page = await open(t, relay);
  await reads(page, ".line:first-child", "1");
  const why = "The history cannot be read.";
  const mend = relay.fail(/^\/api\/executions/, 500, why);
  await page.press("#output", "End");
  await reads(page, "#unread", why);
  await page.reload();
  await reads(page, "#notices p, #no-runs", `This page is out of date. ${why}`);
  mend();
  await reads(page, `#notices p, ${COMMANDS}, .line:first-child`, ["seq 1000", "1"]);
});

test("a run that expires during a read, a copy or a download says so", async (t) => {
  const scratch = new Scratch(t);
  for (const name of ["read", "copy", "download", "kept"]) await scratch.cli("run", `seq 5000 # ${name}`);
  const relay = await Relay.to(t, scratch);
  // Otherwise these would tell the page first.
  relay.hold(/^\/status|\/replies\?/);
  relay.on(/executions\/stream/, ({ response }) => response.write("event: ready\ndata: {}\n\n"));
  const page = await open(t, relay);
  const show = async (name) => {
    await choose(page, name);
    await reads(page, "#command, .line:first-child", [`seq 5000 # ${name}`, "1"]);
    return page.textContent("#id");
  };
  const breakOff = (meanwhile) => {
    return relay.on(/\/output/, async ({ response }) => {
      response.writeHead(200).write("1\n2\n");
      await meanwhile();
      response.socket.end();
    });
  };

  const mend = breakOff(() => {});
  await show("kept");
  await page.click("#download");
  await reads(page, "#notices p", /was not saved. The output broke off/);
  mend();

  const id = await show("download");
  const end = breakOff(() => scratch.cli("history", "--delete", id));
  await page.click("#download");
  await reads(page, "#notices p, #no-run-title", /was not saved. .*has expired.*\nThis run has expired$/);
  end();

  const expireDuring = async (name, pattern, ...keys) => {
    const [id, read] = [await show(name), relay.hold(pattern)];
    await page.focus("#output");
    await press(page, ...keys);
    await read.asked;
    await scratch.cli("history", "--delete", id);
    read.release();
    await reads(page, "#no-run-why", new RegExp(`${id}.*expired`));
  };
  await expireDuring("copy", /\/output/, "ControlOrMeta+a", "ControlOrMeta+c");
  await expireDuring("read", /\/lines\?startLine=4801/, "End");
  await reads(page, COMMANDS, ["seq 5000 # kept"]);
  assert.deepEqual(downloads(), []);
});
