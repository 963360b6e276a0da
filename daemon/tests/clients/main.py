#!/usr/bin/env python3
"""Runs shellkeep under real agent clients, against a scripted model API, with no network but loopback.

usage: main.py CLIENTS_DIR BIN_DIR

CLIENTS_DIR  where `npm install @anthropic-ai/claude-code @openai/codex @google/gemini-cli opencode-ai` was run
BIN_DIR      holds shellkeep and shellkeep-shim

Needs Linux, unshare, git and node on PATH. Exits 0 when every check holds in every client.
"""

import fcntl
import os
import shutil
import socket
import struct
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import claude_bash
from agents import Claude, Codex, Gemini, Opencode

ISOLATED = "--isolated"


def isolate(arguments):
    """Starts this file again in a new network namespace, with no variable but a PATH."""
    needed = {name: shutil.which(name) for name in ("unshare", "node", "git", "bash")}
    if missing := [name for name, path in needed.items() if not path]:
        sys.exit(f"real clients: not on PATH: {', '.join(missing)}")
    folders = [os.path.dirname(path) for path in (needed["node"], sys.executable, needed["git"], needed["bash"])]
    command = ["unshare", "-n" if os.geteuid() == 0 else "-rn", sys.executable, __file__, ISOLATED, *arguments]
    os.execve(needed["unshare"], command, {"PATH": os.pathsep.join([*dict.fromkeys(folders), os.defpath])})


def raise_loopback():
    set_flags, up = 0x8914, 1
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_flags, struct.pack("16sH22x", b"lo", up))


def main(arguments):
    if len(arguments) == 2:
        isolate(arguments)
    if len(arguments) != 3 or arguments[0] != ISOLATED:
        sys.exit(__doc__)
    clients, programs = (Path(argument).resolve() for argument in arguments[1:])
    if not (programs / "shellkeep").is_file():
        sys.exit(f"real clients: no shellkeep in {programs}")
    raise_loopback()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, ThreadPoolExecutor(4) as pool:
        kinds = Claude, Codex, Gemini, Opencode, *claude_bash.CONVERSATIONS
        tested = list(pool.map(lambda kind: kind(clients, programs, Path(scratch).resolve() / kind.__name__).test(), kinds))
    print(*(line for client in tested for line in client.lines), sep="\n")
    failed = [client.name for client in tested if client.has_failed]
    lines = [line for client in tested for line in client.lines]
    summary = f"{sum(line.startswith('ok') for line in lines)} of {len(lines)} checks hold"
    print(f"real clients: {summary}" + (f"; failed: {', '.join(failed)}" if failed else ""))
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
