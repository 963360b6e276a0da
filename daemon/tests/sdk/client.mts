// Drives the shim with the official TypeScript SDK. It expects a scratch HOME, and both binaries on PATH.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const env = process.env as Record<string, string>;

for (const mode of ["legacy", { pin: "2026-07-28" }] as const) {
  const client = new Client({ name: "check", version: "1" }, { versionNegotiation: { mode } });
  await client.connect(new StdioClientTransport({ command: "shellkeep-shim", env }));
  const call = (name: string, given: Record<string, unknown>) => client.callTool({ name, arguments: given });

  assert.ok((await client.listTools()).tools.some((tool) => tool.name === "execute_command"));
  assert.deepEqual((await call("execute_command", { command: "echo kiwi" })).content, [
    { type: "text", text: "kiwi\n" },
  ]);
  const failed = await call("execute_command", { command: "seq 9000; exit 2" });
  assert.deepEqual([failed.isError, failed._meta?.exitCode], [true, 2]);

  execFileSync("shellkeep", ["stop"]);
  const range = { executionId: failed._meta?.executionId, startLine: 4500, endLine: 4501 };
  assert.deepEqual((await call("get_command_output", range)).content, [{ type: "text", text: "4500\n4501\n" }]);
  await client.close();
  console.log(`TypeScript SDK, ${JSON.stringify(mode)}: ok`);
}
