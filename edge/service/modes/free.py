"""trigger = "free": every frame of a continuous web is inspected, and every gap is reported."""

import time

from edge.cameras.camera import Arrival, CameraError, Stream
from edge.service.worker import IDLE_S, Worker, Workplace
from firmware_bridge.codes import Fault, Reason
from firmware_bridge.parts import JobChange, Outcome, Trigger

LOOK_S = 0.1  # The longest wait for a frame, and so for a job request to be noticed.
REVIVE_S = 10.0  # Between new connections to a silent camera; more often it is the web that stands.


class FreeRunning(Worker):
    def __init__(self, place: Workplace, stream: Stream) -> None:
        super().__init__(place, stream)
        self._stream = stream
        self._max_gap_s = place.station.plc.max_frame_gap_ms / 1000
        self._is_running = False  # The PLC has sent its reset.
        self._is_continuous = False  # The previous frame was entered too.
        self._is_silent = False
        self._heard_at = self._revived_at = self._job_since = time.monotonic()

    def lose_camera(self, error: CameraError) -> None:
        was_connected = self._is_connected
        super().lose_camera(error)
        if was_connected:
            # The fault may clear between two polls, but a result waits to be read.
            self._report_gap(Outcome(Reason.NO_FRAME, str(error)))

    def _handle(self, trigger: Trigger) -> None:
        raise AssertionError("on a web, the PLC triggers nothing")

    def _idle_s(self) -> float:
        return 0 if self._is_running and self._is_connected else IDLE_S

    def _change_job(self, change: JobChange) -> bool:
        if is_changed := super()._change_job(change):
            self._job_since = self._heard_at = time.monotonic()
        return is_changed

    def _idle(self) -> None:
        super()._idle()
        reset_at = self._reset_at()
        self._is_running = reset_at is not None
        if reset_at is None or not self._is_connected:
            self._heard_at = time.monotonic()
            return
        with self.pulse.allowing(self._part_s + LOOK_S):
            try:
                if arrival := self._stream.receive(LOOK_S, self._encoding):
                    self._enter(arrival, reset_at)
                else:
                    self._mind_silence()
            except CameraError as error:
                self.lose_camera(error)

    def _look(self) -> None:
        if self._reset_at() is None:
            arrival = self._stream.receive(LOOK_S, self._encoding)
            self._sight(arrival)
            if arrival and (reset_at := self._reset_at()) is not None:  # It came during the wait.
                self._enter(arrival, reset_at)

    def _reset_at(self) -> float | None:
        with self._place.shared.locked() as handshake:
            return handshake.reset_at

    def _enter(self, arrival: Arrival, reset_at: float) -> None:
        self._sight(arrival)
        self._heard_at, self._is_silent = time.monotonic(), False
        self._place.logbook.report(Fault.CAMERA, "silence", None)
        was_continuous, self._is_continuous = self._is_continuous, arrival.at >= reset_at
        if not self._is_continuous:
            return
        if arrival.missed and was_continuous:
            self._report_gap(Outcome(Reason.MISSED_FRAMES, f"frames missed: {arrival.missed}"))
        if arrival.at < self._job_since:
            self._report_gap(Outcome(Reason.CHANGING_JOB))
            return
        with self._place.shared.locked() as handshake:
            trigger = handshake.offer_frame(arrival.at, time.monotonic())
        if trigger:
            with self._guarding(trigger):
                self._report(self._examine(trigger, arrival.frame, arrival.at))

    def _mind_silence(self) -> None:
        now = time.monotonic()
        if not self._is_silent and now - self._heard_at > self._max_gap_s:
            self._is_silent, self._revived_at = True, now
            cause = f"no frame for {self._max_gap_s:g} s"
            self._place.logbook.report(Fault.CAMERA, "silence", cause)
            self._report_gap(Outcome(Reason.NO_FRAME, cause))
        elif self._is_silent and now - self._revived_at > REVIVE_S:
            self._is_connected, self._revived_at = False, now

    def _report_gap(self, outcome: Outcome) -> None:
        with self._place.shared.locked() as handshake:
            handshake.report_gap(outcome, time.monotonic())
