"""trigger = "plc": a new part number exposes a frame."""

import math
import time

from edge.cameras.camera import Camera
from edge.service.worker import Worker, Workplace
from firmware_bridge.parts import Trigger

QUIET_S = 3.0  # With no part for this long the line stands, so a look is unlikely to delay one.


class PlcTriggered(Worker):
    def __init__(self, place: Workplace, camera: Camera) -> None:
        super().__init__(place, camera)
        self._camera = camera
        self._last_sequence, self._triggered_at = 0, -math.inf

    def _handle(self, trigger: Trigger) -> None:
        self._require_camera()
        self._last_sequence, self._triggered_at = trigger.sequence, trigger.at
        exposure = self.sighting = self._camera.grab(trigger.sequence, self._encoding)
        self._report(self._examine(trigger, exposure.frame, exposure.at))
        # A fast line is never idle.
        self._check_camera()

    def _look(self) -> None:
        if time.monotonic() - self._triggered_at > QUIET_S:
            # With the last part's number, files stay in step with the triggers.
            self.sighting = self._camera.grab(self._last_sequence, self._encoding)
