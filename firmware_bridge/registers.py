"""The register map. Addresses are those on the wire, from 0."""

import math
from enum import IntEnum, IntFlag

MAP_VERSION = 1
MAX_VALUE = 32767  # The most that a PLC's signed INT holds.
NOT_MEASURED = MAX_VALUE
DELTA_E_SCALE = 100


class Register(IntEnum):
    PART_ID = 0
    ACK_ID = 1
    JOB_REQUEST = 2
    PLC_HEARTBEAT = 3
    LOT = 4
    POSITION = 5

    MAP_VERSION = 100
    STATE = 101
    HEARTBEAT = 102
    BOOT_COUNT = 103
    JOB = 104
    RESULT_ID = 105
    VERDICT = 106
    REASON = 107
    DELTA_E = 108
    RESULT_JOB = 109
    FLAGS = 110
    FAULT = 111
    PASSED = 112
    REJECTED = 113
    NOT_INSPECTED = 114
    DROPPED = 115


COMMANDS = tuple(register for register in Register if register < Register.MAP_VERSION)
STATUS = tuple(register for register in Register if register >= Register.MAP_VERSION)

Values = dict[Register, int]


class Flag(IntFlag):
    COLOUR_NEAR_LIMIT = 1
    RESULTS_DROPPED = 2
    LIGHT_NEAR_LIMIT = 4


def next_count(count: int) -> int:
    return (count + 1) % (MAX_VALUE + 1)


def next_part_id(part_id: int) -> int:
    """Part numbers skip 0, which is the reset."""
    return part_id % MAX_VALUE + 1


def encode_delta_e(delta_e: float | None) -> int:
    if delta_e is None or not 0 <= delta_e < math.inf:
        return NOT_MEASURED
    return round(min(delta_e * DELTA_E_SCALE, NOT_MEASURED - 1))


def decode_delta_e(value: int) -> float | None:
    return None if value == NOT_MEASURED else value / DELTA_E_SCALE
