"""Runs under the unit's confinement, and prints what it can reach."""

import errno
import json
import os
import socket
from pathlib import Path


def is_allowed(action):
    try:
        action()
    except OSError as error:
        # The test's device nodes have nothing behind them, so getting that far is success.
        return error.errno in (errno.ENXIO, errno.ENODEV)
    return True


def opening(path):
    return lambda: os.close(os.open(path, os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK))


ACTIONS = {
    "a serial port": opening("/dev/probe-serial"),
    "a TCP port": lambda: socket.create_server(("0.0.0.0", 8080)),
    "netlink": lambda: socket.socket(socket.AF_NETLINK, socket.SOCK_RAW),
    "cpuinfo": Path("/proc/cpuinfo").read_text,
    "its data": Path("/var/lib/inkwatch/probe").touch,
    "another device": opening("/dev/probe-other"),
    "a folder that all may write": Path("/srv/open/probe").touch,
    "home folders": lambda: list(Path("/home/teacher").iterdir()),
}
print("reaches", json.dumps([name for name, action in ACTIONS.items() if is_allowed(action)]))
