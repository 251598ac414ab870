"""The PLC's end of a pseudo-terminal. It shares no code with the box; the CRC is pymodbus's."""

import os
import select
import struct
import time
import tty

from pymodbus.framer import FramerRTU

TIMEOUT_S = 3.0  # Above the rig's max_reply_delay_ms, as a PLC's must be.
STATUS_NAMES = (
    *("map_version", "state", "heartbeat", "boot_count", "job", "result_id", "verdict", "reason"),
    *("delta_e", "result_job", "flags", "fault", "passed", "rejected", "not_inspected", "dropped"),
)


def _sealed(body: bytes) -> bytes:
    return body + FramerRTU.compute_CRC(body).to_bytes(2)


def read_status() -> bytes:
    return _sealed(struct.pack(">BBHH", 1, 4, 100, len(STATUS_NAMES)))


def write(address: int, values: list[int], unit: int = 1) -> bytes:
    if (count := len(values)) == 1:
        return _sealed(struct.pack(">BBHH", unit, 6, address, *values))
    return _sealed(struct.pack(f">BBHHB{count}H", unit, 16, address, count, 2 * count, *values))


class Wire:
    def __init__(self) -> None:
        self._plc_end, self._box_end = os.openpty()
        tty.setraw(self._box_end)
        self.port = os.ttyname(self._box_end)
        self.echoes = False
        self.unasked_bytes = 0
        self.reply_s = 0.0

    def send(self, data: bytes) -> None:
        os.write(self._plc_end, data)

    def listen(self, seconds: float) -> None:
        """Nothing has been asked of the box, so all that it sends is counted against it."""
        while select.select([self._plc_end], [], [], seconds)[0]:
            self.unasked_bytes += len(os.read(self._plc_end, 4096))

    def ask(self, request: bytes, timeout: float = TIMEOUT_S) -> bytes:
        self.listen(0)
        length = 5 + 2 * len(STATUS_NAMES) if request[1] == 4 else 8
        asked = time.perf_counter()
        self.send(request)
        reply = b""
        while len(reply) < length and select.select([self._plc_end], [], [], timeout)[0]:
            reply += os.read(self._plc_end, length - len(reply))
        self.reply_s = time.perf_counter() - asked
        if self.echoes:
            self.send(reply)
        head = request[:2] if request[1] == 4 else request[:6]
        if reply and not (reply.startswith(head) and reply == _sealed(reply[:-2])):
            raise ValueError(f"{request.hex()} was answered with {reply.hex()}")
        return reply

    def status(self) -> dict[str, int]:
        return named(self.ask(read_status()))

    def close(self) -> None:
        os.close(self._plc_end)
        os.close(self._box_end)


def named(reply: bytes) -> dict[str, int]:
    if not reply:
        raise TimeoutError("the box does not answer")
    return dict(zip(STATUS_NAMES, struct.unpack(">16H", reply[3:-2]), strict=True))
