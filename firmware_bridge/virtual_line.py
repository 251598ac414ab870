"""A serial cable made of two pseudo-terminals, for running without hardware."""

import os
import select
import threading
import tty
from contextlib import suppress
from typing import Self

from firmware_bridge.port import Line

_CHUNK_BYTES = 4096


class VirtualLine:
    """What is written to one port is read from the other, with no parity and no wire time."""

    def __init__(self) -> None:
        (box, box_end), (plc, plc_end) = os.openpty(), os.openpty()
        self._stop_read, self._stop_write = os.pipe()
        # The ends stay open here too, so that programs may come and go without a hang-up.
        self._descriptors = [box, box_end, plc, plc_end, self._stop_read, self._stop_write]
        for inside, end in ((box, box_end), (plc, plc_end)):
            tty.setraw(end)
            os.set_blocking(inside, False)
        self.box = Line(os.ttyname(box_end), parity="none")
        self.plc = Line(os.ttyname(plc_end), parity="none")
        self._relay = threading.Thread(target=self._carry, args=[{box: plc, plc: box}], daemon=True)
        self._relay.start()

    def close(self) -> None:
        """To a program on either port, this is the adapter being unplugged."""
        if self._descriptors:
            os.write(self._stop_write, b"x")
            self._relay.join()
        while self._descriptors:
            os.close(self._descriptors.pop())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _carry(self, opposite: dict[int, int]) -> None:
        while True:
            ready, _, _ = select.select([*opposite, self._stop_read], [], [])
            if self._stop_read in ready:
                return
            for source in ready:
                # As on a wire, bytes that nobody reads are lost.
                with suppress(BlockingIOError):
                    os.write(opposite[source], os.read(source, _CHUNK_BYTES))
