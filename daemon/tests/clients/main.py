#!/usr/bin/env python3
"""Runs shellkeep under real agent clients, against a scripted model API, with no network but loopback.

Needs Linux, with unshare, git and node on PATH. Exits 0 when every check holds.
"""

import argparse
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import agents
import claude_bash
import headless
from isolation import isolate

CONVERSATIONS = {kind.title(): kind for module in (agents, headless, claude_bash) for kind in module.CONVERSATIONS}
# A starting client keeps a core busy, and gives up on a server that is slow to answer.
AT_ONCE = min(len(os.sched_getaffinity(0)), 4)


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clients", type=Path, help="the folder in which npm installed the clients")
    parser.add_argument("programs", type=Path, help="the folder that holds shellkeep and shellkeep-shim")
    parser.add_argument("names", nargs="*", help=f"run only these conversations: {', '.join(CONVERSATIONS)}")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in CONVERSATIONS]:
        parser.error(f"no conversation is named {unknown[0]}: choose from {', '.join(CONVERSATIONS)}")
    for needed in arguments.programs / "shellkeep", arguments.clients / "node_modules":
        if not needed.exists():
            parser.error(f"{needed} is missing")
    return arguments.clients.resolve(), arguments.programs.resolve(), dict.fromkeys(arguments.names) or CONVERSATIONS


def main():
    clients, programs, names = parse_arguments()
    isolate()
    lines, failed = [], []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, ThreadPoolExecutor(AT_ONCE) as pool:
        chosen = [CONVERSATIONS[name](clients, programs, Path(scratch).resolve() / name) for name in names]
        for client in pool.map(lambda client: client.test(), chosen):
            print(*client.lines, sep="\n", flush=True)
            lines += client.lines
            if client.has_failed:
                failed.append(client.title())
    summary = f"{sum(line.startswith('ok') for line in lines)} of {len(lines)} checks hold"
    print(f"real clients: {summary}" + (f"; failed: {', '.join(failed)}" if failed else ""))
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
