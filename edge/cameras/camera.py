"""What the service needs of a camera. One thread at a time uses it."""

from dataclasses import dataclass
from typing import Protocol

from edge.errors import InkwatchError
from edge.frames.frame import Encoding, Frame, FrameError


class CameraError(InkwatchError):
    """The camera is lost, and gives no frames until `connect` succeeds."""


class DamagedFrame(FrameError):
    """A frame that was spoilt on its way from the camera."""


@dataclass(frozen=True)
class Exposure:
    frame: Frame
    at: float  # On the clock of time.monotonic.


@dataclass(frozen=True)
class Arrival:
    """A frame that came unasked."""

    frame: Frame | FrameError
    at: float  # When it was exposed.
    missed: int = 0  # Frames that were lost between the previous one and this.


class Device(Protocol):
    def connect(self) -> None:
        """Make the camera ready, at the start and after a CameraError, or raise CameraError."""

    def check(self) -> None:
        """Raise CameraError if the camera is lost or its settings have changed. It is quick."""

    def close(self) -> None: ...


class Camera(Device, Protocol):
    """A camera that exposes a frame when it is asked to."""

    def grab(self, sequence: int, encoding: Encoding) -> Exposure:
        """Expose a new frame for the trigger with this number, counted from 0 at the start.

        Numbers rise, and skip the triggers that were not inspected. Raises FrameError if only
        this frame is unusable, and CameraError if the camera is lost.
        """


class Stream(Device, Protocol):
    """A camera that a sensor or its own clock triggers."""

    @property
    def transit_s(self) -> float:
        """The longest that a frame takes from the start of its exposure to `receive`."""

    def receive(self, timeout: float, encoding: Encoding) -> Arrival | None:
        """The oldest frame that waits or comes in time. Raises CameraError."""
