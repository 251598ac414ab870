"""What the service needs of a camera."""

from dataclasses import dataclass
from typing import Protocol

from edge.errors import InkwatchError
from edge.frames.frame import Encoding, Frame


class CameraError(InkwatchError):
    """The camera is lost, and gives no frames until `connect` succeeds."""


@dataclass(frozen=True)
class Exposure:
    frame: Frame
    at: float  # On the clock of time.monotonic.


class Camera(Protocol):
    def connect(self) -> None:
        """Make the camera ready, at the start and after a CameraError, or raise CameraError."""

    def grab(self, sequence: int, encoding: Encoding) -> Exposure:
        """Expose a new frame for the trigger with this number, counted from 0 at the start.

        Numbers rise, and skip the triggers that were not inspected. Raises FrameError if only
        this frame is unusable, and CameraError if the camera is lost.
        """

    def close(self) -> None: ...
