"""What can go wrong on the line."""

from enum import IntEnum


class LinkError(Exception):
    """A port that cannot be used, or a peer that does not answer. The message is for users."""


class Refusal(IntEnum):
    """The Modbus exception codes that the box sends."""

    ILLEGAL_FUNCTION = 1
    ILLEGAL_ADDRESS = 2
    ILLEGAL_VALUE = 3


class Refused(Exception):
    """A request that changes nothing, and is answered with a Modbus exception."""

    def __init__(self, refusal: Refusal) -> None:
        super().__init__(refusal.name.lower())
        self.refusal = refusal
