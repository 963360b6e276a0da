// An MCP client of a scratch daemon, through the shim.

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

import { program } from "./scratch.js";

export class Agent {
  #shim;
  #answers;
  #lastId = 0;

  static async connect(test, scratch, name, folder = scratch.home) {
    const agent = new Agent();
    const options = { env: scratch.env, cwd: folder, stdio: ["pipe", "pipe", "inherit"] };
    agent.#shim = spawn(program("shellkeep-shim"), [], options);
    agent.#answers = createInterface({ input: agent.#shim.stdout })[Symbol.asyncIterator]();
    test.after(() => agent.#shim.stdin.end());
    await agent.#ask("initialize", {
      protocolVersion: "2025-11-25",
      capabilities: {},
      clientInfo: { name, version: "1" },
    });
    agent.#send({ method: "notifications/initialized" });
    return agent;
  }

  /** The text of a tool's reply. */
  async call(name, parameters) {
    const { content } = await this.#ask("tools/call", { name, arguments: parameters });
    return content.map(({ text }) => text).join("\n");
  }

  run(command, parameters) {
    return this.call("execute_command", { command, ...parameters });
  }

  #send(message) {
    this.#shim.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  async #ask(method, params) {
    const id = (this.#lastId += 1);
    this.#send({ id, method, params });
    for (;;) {
      const answer = JSON.parse((await this.#answers.next()).value);
      if (answer.error) throw new Error(answer.error.message);
      if (answer.id === id) return answer.result;
    }
  }
}
