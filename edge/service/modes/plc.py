"""trigger = "plc": a new part number exposes a frame."""

from edge.cameras.camera import Camera
from edge.service.worker import Worker, Workplace
from firmware_bridge.parts import Trigger


class PlcTriggered(Worker):
    def __init__(self, place: Workplace, camera: Camera) -> None:
        super().__init__(place, camera)
        self._camera = camera

    def _handle(self, trigger: Trigger) -> None:
        self._require_camera()
        exposure = self._camera.grab(trigger.sequence, self._encoding)
        self._report(self._examine(trigger, exposure.frame, exposure.at))
        # A fast line is never idle.
        self._check_camera()
