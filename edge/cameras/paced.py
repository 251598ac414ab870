"""A stream made of a camera that has no steady rate of its own."""

import time

from edge.cameras.camera import Arrival, Camera
from edge.frames.frame import Encoding, FrameError


class PacedStream:
    """Grabs at a steady rate. Files wait for a slow box; before a live camera, the web goes by."""

    transit_s = 0.0

    def __init__(self, camera: Camera, frame_rate: float, is_live: bool) -> None:
        self._camera = camera
        self._period = 1 / frame_rate
        self._is_live = is_live
        self._sequence = -1
        self._due: float | None = None

    def connect(self) -> None:
        self._due = None
        self._camera.connect()

    def receive(self, timeout: float, encoding: Encoding) -> Arrival | None:
        now = time.monotonic()
        due = self._due or now
        time.sleep(max(0, min(due - now, timeout)))
        if due - now > timeout:
            return None
        behind = max(0, int((now - due) / self._period))
        self._due = due + (behind + 1) * self._period
        self._sequence += 1
        missed = behind if self._is_live else 0
        try:
            exposure = self._camera.grab(self._sequence, encoding)
        except FrameError as error:
            return Arrival(error, time.monotonic(), missed)
        return Arrival(exposure.frame, exposure.at, missed)

    def check(self) -> None:
        self._camera.check()

    def close(self) -> None:
        self._camera.close()
