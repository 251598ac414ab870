"""Modbus RTU frames: a unit, a message (function and data), and a CRC."""

from enum import IntEnum

MIN_FRAME_BYTES = 4
MAX_FRAME_BYTES = 256
EXCEPTION_BIT = 0x80

_CRC_POLYNOMIAL = 0xA001  # x^16 + x^15 + x^2 + 1, lowest bit first.


class Function(IntEnum):
    READ_HOLDING = 3
    READ_INPUT = 4
    WRITE_ONE = 6
    WRITE_MANY = 16


SUPPORTED = frozenset(Function)


def _crc_of_byte(value: int) -> int:
    for _ in range(8):
        value = (value >> 1) ^ (_CRC_POLYNOMIAL if value & 1 else 0)
    return value


_CRC_TABLE = tuple(map(_crc_of_byte, range(256)))


def crc(data: bytes) -> int:
    value = 0xFFFF
    for byte in data:
        value = (value >> 8) ^ _CRC_TABLE[(value ^ byte) & 0xFF]
    return value


def seal(unit: int, message: bytes) -> bytes:
    body = bytes([unit]) + message
    return body + crc(body).to_bytes(2, "little")


def is_intact(frame: bytes) -> bool:
    return MIN_FRAME_BYTES <= len(frame) <= MAX_FRAME_BYTES and crc(frame) == 0


def message_of(frame: bytes) -> bytes:
    return frame[1:-2]


def is_supported_request(frame: bytes) -> bool:
    """Whether a frame is intact, and as long as a request for its function must be."""
    if len(frame) < 8 or frame[1] not in SUPPORTED:
        return False
    length = 9 + frame[6] if frame[1] == Function.WRITE_MANY else 8
    return len(frame) == length and is_intact(frame)
