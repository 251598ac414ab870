"""A USB or other V4L2 camera, through OpenCV."""

import os
import time
from collections.abc import Callable
from functools import partial

import cv2

from edge.cameras.camera import CameraError, DamagedFrame, Exposure
from edge.cameras.read_back import Control, verify
from edge.cameras.settings import CameraSettings
from edge.frames.frame import Encoding, Frame

MANUAL_EXPOSURE = 1  # V4L2_EXPOSURE_MANUAL.
EXPOSURE_STEP_US = 100  # The unit of V4L2_CID_EXPOSURE_ABSOLUTE.
SETTLING_FRAMES = 8  # OpenCV's four buffers, and as many again for the sensor to take a setting.
MAX_STALE_FRAMES = 40  # More than V4L2's 32 buffers.


class V4l2Camera:
    """The sensor runs all the time, and the driver's time stamps tell new frames from old."""

    def __init__(
        self,
        settings: CameraSettings,
        new_capture: Callable[[], cv2.VideoCapture] = cv2.VideoCapture,
    ) -> None:
        self._settings = settings
        self._name = str(settings.location.absolute())
        self._capture = new_capture()
        self._controls: list[Control] = []

    def connect(self) -> None:
        settings = self._settings
        self.close()
        if not os.access(self._name, os.F_OK):
            raise CameraError(f"{self._name}: no such camera; check the name and the cable")
        if not os.access(self._name, os.R_OK | os.W_OK):
            raise CameraError(f"{self._name}: no permission to use the camera; join group video")
        if not self._capture.open(self._name, cv2.CAP_V4L2):
            raise CameraError(f"{self._name}: not a V4L2 camera, or another program is using it")
        self._controls = []
        if settings.pixel_format:
            code = int.from_bytes(settings.pixel_format.encode(), "little")
            self._fix(f"pixel_format ({settings.pixel_format})", cv2.CAP_PROP_FOURCC, code)
        self._fix("width", cv2.CAP_PROP_FRAME_WIDTH, settings.width)
        self._fix("height", cv2.CAP_PROP_FRAME_HEIGHT, settings.height)
        self._advance()  # Some cameras go back to automatic when they start to stream.
        self._fix("the exposure mode", cv2.CAP_PROP_AUTO_EXPOSURE, MANUAL_EXPOSURE)
        steps = max(1, round((settings.exposure_us or 0) / EXPOSURE_STEP_US))
        self._fix("exposure_us / 100", cv2.CAP_PROP_EXPOSURE, steps)
        self._fix("automatic white balance", cv2.CAP_PROP_AUTO_WB, 0)
        self._fix("white_balance_k", cv2.CAP_PROP_WB_TEMPERATURE, settings.white_balance_k)
        self._fix("gain", cv2.CAP_PROP_GAIN, settings.gain)
        for _ in range(SETTLING_FRAMES):
            self._advance()
        self.check()

    def grab(self, sequence: int, encoding: Encoding) -> Exposure:
        asked = time.monotonic()
        for _ in range(MAX_STALE_FRAMES):
            if asked <= (at := self._advance()) <= time.monotonic():
                decoded, pixels = self._capture.retrieve()
                if not decoded:
                    raise DamagedFrame(f"{self._name}: the frame cannot be decoded")
                return Exposure(Frame(pixels, encoding), at)
        raise CameraError(f"{self._name}: the driver's time stamps show no new frame")

    def check(self) -> None:
        verify(self._name, self._controls)

    def close(self) -> None:
        self._capture.release()

    def _fix(self, name: str, key: int, value: float | None) -> None:
        if value is not None:
            self._capture.set(key, value)
            self._controls.append(Control(name, value, partial(self._capture.get, key)))

    def _advance(self) -> float:
        """Take the driver's next frame, and say when its exposure began."""
        if not self._capture.grab():
            raise CameraError(f"{self._name}: the camera gives no frames; check its cable")
        # The stamp is on the monotonic clock, and may be as late as the end of the exposure.
        stamp = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        return stamp - (self._settings.exposure_us or 0) / 1e6
