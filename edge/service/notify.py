"""Tells systemd how the service is: datagrams to the socket that it names, as sd_notify(3) has it.

That is the whole protocol, and its libraries on PyPI are either unmaintained or need a compiler.
"""

import math
import os
import socket
from contextlib import suppress

FEEDS_PER_TIMEOUT = 4  # systemd asks for two; with four, a lost datagram does no harm.


class Notifier:
    """Does nothing unless systemd started the service."""

    def __init__(self) -> None:
        address = os.environ.get("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        timeout_us = os.environ.get("WATCHDOG_USEC", "")
        self._feed_s = int(timeout_us) / 1e6 / FEEDS_PER_TIMEOUT if timeout_us.isdecimal() else 1
        self._fed_at = -math.inf
        self._status = ""
        self._is_ready = False

    def alive(self, status: str, now: float) -> None:
        """Call this only while the inspection loop turns. The first call says that it is ready."""
        lines = [] if self._is_ready else ["READY=1"]
        if status != self._status:
            lines.append(f"STATUS={status}")
        if (lines or now - self._fed_at >= self._feed_s) and self._send(*lines, "WATCHDOG=1"):
            self._is_ready, self._status, self._fed_at = True, status, now

    def stopping(self) -> None:
        self._send("STOPPING=1")

    def _send(self, *lines: str) -> bool:
        if self._address:
            with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
                channel.sendto("\n".join(lines).encode(), socket.MSG_DONTWAIT, self._address)
                return True
        return False
