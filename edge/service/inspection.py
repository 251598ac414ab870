"""A part that has been looked at, with all that is needed to record and to show it."""

from dataclasses import dataclass
from typing import Self

import cv2

from edge.arrays import Array
from edge.frames.frame import Frame, reduce
from edge.inspection.measure import Measurement
from edge.inspection.pictures import PICTURE_SIZE
from edge.inspection.result import Result
from edge.journal.records import Pictures
from edge.service.jobs import Job
from firmware_bridge.parts import Outcome, Trigger

JPEG_QUALITY = 85  # Shows a streak or a tint clearly, in about 50 kB.


@dataclass(frozen=True, kw_only=True)
class Finding(Outcome):
    """An outcome that takes its measurements with it through the handshake, to the journal."""

    result: Result
    job_version: int

    @classmethod
    def of(cls, result: Result, job_version: int) -> Self:
        near = bool(result.colour_near_limit), bool(result.light_near_limit)
        told = result.reason, result.message, result.delta_e, *near
        return cls(*told, result=result, job_version=job_version)


@dataclass(frozen=True, eq=False)
class Inspection:
    trigger: Trigger
    job: Job
    frame: Frame
    result: Result
    measurement: Measurement | None

    def pictures(self) -> Pictures:
        """This takes longer than the inspection did, so keep it off the inspection's thread."""
        seen = _jpeg(Frame.from_linear(reduce(self.frame, PICTURE_SIZE)).pixels)
        if self.measurement is None:
            return Pictures(seen, None)
        return Pictures(seen, _jpeg(self.job.draw_map(self.result, self.measurement)))


def _jpeg(picture: Array) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()
