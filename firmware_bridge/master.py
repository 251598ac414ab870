"""The little of a Modbus RTU master that the simulated PLC needs."""

import struct
import time
from collections.abc import Sequence

from firmware_bridge import rtu
from firmware_bridge.errors import LinkError
from firmware_bridge.port import PORT_ERRORS, Line, open_port
from firmware_bridge.registers import STATUS, Register, Values

REPLY_TIMEOUT_S = 0.3  # Above the 0.2 s within which a box replies by default, if it does.


class NoReply(LinkError):
    """Nothing came, or not the reply that was due. The request may be sent again."""


class Master:
    def __init__(self, line: Line) -> None:
        self._line = line
        self._port = open_port(line, REPLY_TIMEOUT_S + rtu.MAX_FRAME_BYTES * line.byte_time)

    def read_status(self) -> Values:
        count, function = len(STATUS), rtu.Function.READ_INPUT
        request = struct.pack(">BHH", function, STATUS[0], count)
        data = self._exchange(request, bytes([function, 2 * count]), 2 * count)
        return dict(zip(STATUS, struct.unpack(f">{count}H", data), strict=True))

    def write(self, first: Register, values: Sequence[int]) -> None:
        count = len(values)
        head = struct.pack(">BHH", rtu.Function.WRITE_MANY, first, count)
        self._exchange(head + struct.pack(f">B{count}H", 2 * count, *values), head, 0)

    def close(self) -> None:
        self._port.close()

    def _exchange(self, request: bytes, reply_head: bytes, data_bytes: int) -> bytes:
        head = bytes([self._line.unit]) + reply_head
        length = len(head) + data_bytes + 2
        time.sleep(self._line.frame_gap)
        try:
            self._port.reset_input_buffer()
            self._port.write(rtu.seal(self._line.unit, request))
            reply = self._port.read(length)
        except PORT_ERRORS as error:
            raise LinkError(f"{self._line.port}: the port is lost ({error})") from error
        if not (len(reply) == length and reply.startswith(head) and rtu.is_intact(reply)):
            raise NoReply(f"{self._line.port}: unit {self._line.unit} does not answer")
        return reply[len(head) : -2]
