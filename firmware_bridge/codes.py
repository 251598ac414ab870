"""Verdicts and reasons: the word that people and JSON see, and the code that the PLC reads."""

from enum import StrEnum
from typing import Self


class Verdict(StrEnum):
    code: int

    def __new__(cls, word: str, code: int = 0) -> Self:
        member = str.__new__(cls, word)
        member._value_ = word
        member.code = code
        return member

    PASS = "pass", 1
    REJECT = "reject", 2
    NOT_INSPECTED = "not_inspected", 3


FIRST_NOT_INSPECTED_CODE = 20


class Reason(StrEnum):
    """Why a part did not pass. Codes below 20 blame the part; the others, the measurement."""

    code: int
    remedy: str

    def __new__(cls, word: str, code: int = 0, remedy: str = "") -> Self:
        member = str.__new__(cls, word)
        member._value_ = word
        member.code = code
        member.remedy = remedy
        return member

    @property
    def verdict(self) -> Verdict:
        return Verdict.REJECT if self.code < FIRST_NOT_INSPECTED_CODE else Verdict.NOT_INSPECTED

    COLOUR = "colour", 1, "Adjust the ink or dye of the region named."
    UNEVEN_COLOUR = "uneven_colour", 2, "Check the ink keys or rollers on the side named."
    SPOT = "spot", 3, "Look for a streak, a blot or missing print at the place named."
    TINT = "tint", 4, "Check varnish and substrate. If they are right, clean the background."
    WRONG_DESIGN = "wrong_design", 5, "Check that the job matches the goods, and their position."
    MISSING_PART = "missing_part", 6, "Check the feeder and the timing of the trigger."

    UNREADABLE_IMAGE = "unreadable_image", 20, "Use a whole RGB file: PNG, JPEG, TIFF or BMP."
    WRONG_SIZE = "wrong_size", 21, "Set the camera to the size that the job was taught at."
    TOO_DARK = "too_dark", 22, "Check the lamp, the lens and the exposure."
    GLARE = "glare", 23, "Shorten the exposure, or move the lamp so that it does not reflect."
    LIGHT_OUT_OF_RANGE = "light_out_of_range", 24, "Shield the station, or teach under this light."
    OUT_OF_VIEW = "out_of_view", 25, "Check the guides and the timing of the trigger."
    REFERENCE_LOST = "reference_lost", 26, "Clear and clean the reference patch."
