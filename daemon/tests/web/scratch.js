// A scratch home with its own daemon, from the binaries that `cargo build` made.

import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const TARGET = resolve(import.meta.dirname, "../../..", process.env.CARGO_TARGET_DIR ?? "target");
export const program = (name) => join(TARGET, "debug", name);

/** Shell text that waits until the test writes a file of this name. */
export const gate = (name) => `until [ -e ${name} ]; do sleep 0.05; done`;

export class Scratch {
  /** Cleans up after the test. */
  constructor(test, settings = "") {
    this.home = realpathSync(mkdtempSync(join(tmpdir(), "sk")));
    this.state = join(this.home, "state");
    this.env = { PATH: "/usr/bin:/bin", HOME: this.home, SHELLKEEP_HOME: this.state, SHELLKEEP_HTTP: "127.0.0.1:0" };
    mkdirSync(this.state);
    this.write("state/config.toml", settings);
    test.after(async () => {
      await this.cli("stop", "--all");
      rmSync(this.home, { recursive: true });
    });
  }

  write(name, text = "") {
    writeFileSync(join(this.home, name), text);
  }

  /** The stdout of `shellkeep`, however it ends. */
  cli(...words) {
    return this.cliIn(".", ...words);
  }

  cliIn(folder, ...words) {
    const options = { env: this.env, cwd: join(this.home, folder) };
    return new Promise((resolve, reject) => {
      execFile(program("shellkeep"), words, options, (error, stdout) => {
        if (typeof error?.code === "string") reject(error);
        else resolve(stdout);
      });
    });
  }

  /** Starts the daemon if need be. */
  async url() {
    await this.cli("history");
    return new URL(JSON.parse(await this.cli("status", "--json")).http);
  }

  /** An address that signs a browser in. */
  async ticket() {
    return (await this.cli("open", "--print")).trim();
  }

  /** Stops the daemon, so that the next one takes the same port. Runs go on. */
  async stopDaemon() {
    this.env.SHELLKEEP_HTTP = (await this.url()).host;
    await this.cli("stop");
  }

  token() {
    return readFileSync(join(this.state, "token"), "utf8");
  }
}
