"""Cuts this process off from the network and from the caller's variables, so that no client reaches a real account."""

import fcntl
import os
import shutil
import socket
import struct
import sys

# Holds the id of the isolated process, so that a value inherited from elsewhere counts for nothing.
MARK = "REAL_CLIENTS_ISOLATED"
SET_INTERFACE_FLAGS, UP = 0x8914, 1


def isolate():
    """Starts this program again in a new network namespace, with only a PATH. There, it raises loopback and returns."""
    if os.environ.get(MARK) != str(os.getpid()):
        restart()
    with socket.socket() as handle:
        fcntl.ioctl(handle, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))


def restart():
    needed = {name: shutil.which(name) for name in ("unshare", "node", "git", "bash")}
    if missing := [name for name, path in needed.items() if not path]:
        sys.exit(f"real clients: not on PATH: {', '.join(missing)}")
    folders = [os.path.dirname(path) for path in (needed["node"], sys.executable, needed["git"], needed["bash"])]
    path = os.pathsep.join([*dict.fromkeys(folders), os.defpath])
    command = ["unshare", "-n" if os.geteuid() == 0 else "-rn", sys.executable, *sys.argv]
    os.execve(needed["unshare"], command, {"PATH": path, MARK: str(os.getpid())})
