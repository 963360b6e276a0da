// Searching the history, and picking a project.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Agent } from "./agent.js";
import { COMMANDS, choose, eventually, open, press, reads, violations } from "./browser.js";
import { Relay } from "./relay.js";
import { Scratch, gate } from "./scratch.js";

test("a word on line 100,000 finds its run, and opens it at that line", async (t) => {
  const scratch = new Scratch(t);
  const line = `${"so much before it ".repeat(4)}the Quokka 袋 <b>`;
  scratch.write("middle", `${line}\n`);
  const long = "seq 99999; cat middle; seq 100001 200000";
  for (const command of [long, "echo last"]) await scratch.cli("run", command);
  const page = await open(t, scratch);
  await reads(page, ".run .excerpt", ["last", "200000"]);
  for (const [search, marked] of Object.entries({ quokka: "Quokka", 袋: "袋" })) {
    await page.fill("#search", search);
    await reads(page, `${COMMANDS}, .run .number, .run mark`, [long, "100,000: ", marked]);
    const [row, mark] = [await page.locator(".run").boundingBox(), await page.locator(".run mark").boundingBox()];
    assert.ok(mark.x + mark.width < row.x + row.width);
    await page.click(".run");
    await reads(page, "#found, .line.current[data-line='100000'], .line mark", ["1 of 1", line, marked]);
  }
  assert.deepEqual(await violations(page), []);
  await page.reload();
  await reads(page, ".line.current", line);
});

test("a running command joins a search when it prints the word, and gets its closing line when it ends", async (t) => {
  const scratch = new Scratch(t);
  const command = `echo wait; ${gate("go")}; printf 'ki%s\\n' wi; ${gate("on")}; echo closing`;
  await scratch.cli("run", "--background", command);
  const page = await open(t, scratch);
  await page.fill("#search", "kiwi");
  await reads(page, "#no-match h2", "No run matches");
  scratch.write("go");
  await reads(page, `${COMMANDS}, .run .excerpt, #no-match`, [command, "2: kiwi"]);
  const other = await open(t, scratch);
  await reads(other, ".run :is(b, .excerpt)", "Running");
  scratch.write("on");
  await reads(other, ".run :is(b, .excerpt)", "closing");
  await reads(page, ".run :is(b, .excerpt)", "2: kiwi");
});

test("a search that runs out of time goes on, and never says that nothing matches", async (t) => {
  const scratch = new Scratch(t);
  for (const command of ["echo kiwi", "echo fig", "echo plum"]) await scratch.cli("run", command);
  const [plum, fig] = JSON.parse(await scratch.cli("history", "--json")).map(({ executionId }) => executionId);
  const relay = await Relay.to(t, scratch);
  const cutShort = (pattern, before) => {
    relay.on(pattern, ({ response }) => response.writeHead(200, { "Shellkeep-Before": before }).end("[]"));
  };
  cutShort(/search=\w+&limit/, plum);
  cutShort(new RegExp(`search=\\w+&before=${plum}`), fig);
  const rest = relay.hold(new RegExp(`before=${fig}`));
  const page = await open(t, relay);
  await press(page, "/", ..."kiwi", "Enter");
  await rest.asked;
  await reads(page, `${COMMANDS}, #no-match, #older, #searching`, "Searching older runs…");
  rest.release();
  await reads(page, `${COMMANDS}, #searching, #command`, ["echo kiwi", "echo kiwi"]);

  const mend = relay.fail(new RegExp(`before=${fig}`), 500, "The history is unreadable.");
  await page.fill("#search", "lime");
  await reads(page, "#no-match, #list-failure-why", "The history is unreadable.");
  mend();
  await page.click("#list-again");
  await reads(page, "#no-match h2, #list-failure", "No run matches");
  await page.fill("#search", "袋".repeat(400));
  await reads(page, "#no-match, #list-failure-why", /has 1200 bytes/);
});

test("a project can be picked, and each run names its client", async (t) => {
  const scratch = new Scratch(t);
  await scratch.cli("run", "git init -q shop; mkdir shop/src site");
  await scratch.cliIn("shop/src", "run", "echo inner");
  const agent = await Agent.connect(t, scratch, "<i>pilot", `${scratch.home}/shop`);
  await agent.run("echo outer");
  const page = await open(t, scratch);
  const offers = (...labels) => {
    return eventually(async () => assert.deepEqual(await page.locator("#project option").allTextContents(), labels));
  };
  await offers("All projects", "~/shop (2 runs)", "~ (1 run)");
  await page.selectOption("#project", { label: "~/shop (2 runs)" });
  await reads(page, ".run :is(.command, .client)", ["echo outer", "<i>pilot", "echo inner", "shellkeep run"]);
  await reads(page, "#client", "<i>pilot");
  await choose(page, "inner");
  await reads(page, "#client", "shellkeep run");

  await scratch.cliIn("site", "run", "echo elsewhere");
  await offers("All projects", "~/site (1 run)", "~/shop (2 runs)", "~ (1 run)");
  await reads(page, COMMANDS, ["echo outer", "echo inner"]);
  await page.click("#folder");
  await reads(page, COMMANDS, ["echo inner"]);
  assert.equal(await page.locator("#project :checked").textContent(), "~/shop/src");
  await page.selectOption("#project", { label: "All projects" });
  await reads(page, ".run:first-child .command", "echo elsewhere");
});
