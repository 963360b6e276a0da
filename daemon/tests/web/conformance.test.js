// The official conformance suite against /mcp. Left out are the scenarios that call the suite's own example tools,
// and those for resources, prompts, logging and completion, which the server does not claim.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { globSync, readFileSync } from "node:fs";
import http from "node:http";
import { join } from "node:path";
import { test } from "node:test";

import { Scratch } from "./scratch.js";

const SUITE = join(import.meta.dirname, "node_modules/.bin/conformance");
const COMMON = ["tools-list", "server-sse-multiple-streams", "dns-rebinding-protection"];
const SCENARIOS = {
  "2025-11-25": ["server-initialize", "server-session-lifecycle", "ping", ...COMMON],
  "2026-07-28": ["server-stateless", "http-header-validation", "caching", ...COMMON],
};
/** Single checks within those scenarios, left out for the same reasons. */
const INAPPLICABLE = [
  "sep-2575-server-rejects-undeclared-capability",
  "sep-2575-missing-capability-http-400",
  "sep-2575-http-server-no-independent-requests-on-stream",
  "sep-2575-server-no-log-without-loglevel",
  "sep-2575-server-sends-tools-list-changed-on-subscription",
  "sep-2549-prompts-list-caching-hints",
  "sep-2549-resources-list-caching-hints",
  "sep-2549-resources-templates-list-caching-hints",
];

/** The suite cannot send a token, so this adds one and changes nothing else, not even the Host. */
async function relayTo(t, url, token) {
  const relay = http.createServer((request, response) => {
    const options = { method: request.method, headers: { ...request.headers, authorization: `Bearer ${token}` } };
    const onward = http.request(new URL("/mcp", url), { ...options, agent: false }, (answer) => {
      response.writeHead(answer.statusCode, answer.headers).flushHeaders();
      answer.pipe(response);
    });
    onward.on("error", () => response.destroy());
    response.on("close", () => onward.destroy());
    request.pipe(onward);
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  t.after(() => relay.close().closeAllConnections());
  return `http://127.0.0.1:${relay.address().port}/mcp`;
}

for (const [revision, scenarios] of Object.entries(SCENARIOS)) {
  for (const scenario of scenarios) {
    test(`${scenario}, revision ${revision}`, async (t) => {
      const scratch = new Scratch(t, "[http]\nmcp = true\n");
      const url = await relayTo(t, await scratch.url(), scratch.token());
      const words = ["server", "--url", url, "--scenario", scenario, "--spec-version", revision, "-o", scratch.home];
      const said = await new Promise((resolve) => execFile(SUITE, words, (_, out, errors) => resolve(out + errors)));
      const reports = globSync(join(scratch.home, "*/checks.json"));
      const checks = reports.flatMap((report) => JSON.parse(readFileSync(report, "utf8")));
      const faults = checks.filter(({ id, status }) => /FAILURE|WARNING/.test(status) && !INAPPLICABLE.includes(id));
      assert.deepEqual(faults, []);
      const passed = checks.filter(({ status }) => status === "SUCCESS").length;
      assert.ok(passed, said);
      t.diagnostic(`${passed} checks passed`);
    });
  }
}
