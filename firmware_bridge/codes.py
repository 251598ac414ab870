"""Verdicts, reasons, states and faults: the word that people see, the code that the PLC reads."""

from enum import IntEnum, StrEnum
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
    PICTURE_COLOUR = "picture_colour", 7, "Check the balance of the process inks."

    UNREADABLE_IMAGE = "unreadable_image", 20, "Check the file: RGB, in PNG, JPEG, TIFF or BMP."
    WRONG_SIZE = "wrong_size", 21, "Set the camera to the size that the job was taught at."
    TOO_DARK = "too_dark", 22, "Check the lamp, the lens and the exposure."
    GLARE = "glare", 23, "Shorten the exposure, or move the lamp so that it does not reflect."
    LIGHT_OUT_OF_RANGE = "light_out_of_range", 24, "Shield the station, or teach under this light."
    OUT_OF_VIEW = "out_of_view", 25, "Check the guides and the timing of the trigger."
    REFERENCE_LOST = "reference_lost", 26, "Clear and clean the reference patch or background."

    CHANGING_JOB = "changing_job", 40, "Hold the parts back until the state is ready."
    STATION_FAULT = "station_fault", 41, "Read the fault register, and mend that fault."
    LATE_EXPOSURE = "late_exposure", 42, "Space the parts out, or use smaller frames."
    LATE_RESULT = "late_result", 43, "Slow the line, or stop other programs on the box."
    NO_FRAME = "no_frame", 44, "Check the camera, its cable and its trigger."
    REPEATED_PART_ID = "repeated_part_id", 45, "Count part_id up, and acknowledge every result."
    INTERNAL_ERROR = "internal_error", 46, "Report it as a bug, with the log."
    DAMAGED_FRAME = "damaged_frame", 47, "Give the camera a network port and a cable of its own."
    EXTRA_FRAME = "extra_frame", 48, "Debounce the sensor, and check its cable for noise."
    PARTS_TOO_CLOSE = "parts_too_close", 49, "Set max_exposure_delay_ms below the parts' spacing."
    MISSED_FRAMES = "missed_frames", 50, "Lower the frame rate, or use smaller frames."
    NOT_RECORDED = "not_recorded", 51, "Check the disk of data_dir."
    DROPPED = "dropped", 52, "Acknowledge every result."
    CANCELLED = "cancelled", 53, "Reset only at a start, and never between parts."


class _Advised(IntEnum):
    remedy: str

    def __new__(cls, code: int, remedy: str = "") -> Self:
        member = int.__new__(cls, code)
        member._value_ = code
        member.remedy = remedy
        return member

    @property
    def word(self) -> str:
        return self.name.lower()


class State(_Advised):
    """What the box is doing. Only in READY is a trigger inspected."""

    STARTING = 0, "Wait for the job to open."
    READY = 1, "Send parts."
    CHANGING_JOB = 2, "Wait for the new job to open."
    FAULT = 3, "Read the fault register, and mend that fault."
    WAITING_FOR_RESET = 4, "Write 0 to part_id and ack_id."


class Fault(_Advised):
    """Why the box cannot inspect. Of several faults, the PLC reads the lowest code."""

    JOB = 1, "Teach or restore the job, then write 0 and its number to job_request."
    CAMERA = 2, "Check the camera and its cable, or the folder of frames."
    STORAGE = 3, "Free space on the disk of data_dir, and check that it can be written."
    STALLED = 4, "Check the camera and the disk. If the fault stays, restart the service."
