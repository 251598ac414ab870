"""The inspection loop: it does the handshake's tasks one by one, and mends faults in between."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from edge.cameras.camera import Camera, CameraError
from edge.errors import InkwatchError
from edge.frames.frame import Encoding, Frame, FrameError
from edge.inspection.result import Result
from edge.service.memory import Memory, write_memory
from edge.service.shared_handshake import SharedHandshake
from edge.service.station import Station
from firmware_bridge.codes import Fault, Reason
from firmware_bridge.handshake import JobChange, Outcome, Trigger

IDLE_S = 0.25  # Between tries at a fault, and looks for a stop; no delay that a person minds.
MIN_STALL_S = 1.0  # Less than this over one part is a busy box, not a hung one.
SLOW_TASK_S = 30.0  # To open a job or a camera, or write a file; ample for a tired SD card.

log = logging.getLogger(__name__)


class Job(Protocol):
    @property
    def encoding(self) -> Encoding: ...

    def inspect(self, frame: Frame, /) -> Result: ...


OpenJob = Callable[[Path], Job]  # Raises InkwatchError for a missing or damaged job.


class Worker:
    def __init__(
        self,
        station: Station,
        memory: Memory,
        shared: SharedHandshake,
        camera: Camera,
        open_job: OpenJob,
    ) -> None:
        self._station = station
        self._memory = memory
        self._shared = shared
        self._camera = camera
        self._open_job = open_job
        self._jobs: dict[int, Job] = {}  # The open job, by number, so that no other is ever used.
        self._due = math.inf

    def run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            match self._shared.wait_for_task(IDLE_S):
                case Trigger() as trigger:
                    with self._allowing(max(self._station.plc.deadlines.result, MIN_STALL_S)):
                        self._handle(trigger)
                case JobChange(job):
                    with self._allowing(SLOW_TASK_S):
                        self._change_job(job)
                case None:
                    with self._allowing(SLOW_TASK_S):
                        self._mend_faults()

    def is_stalled(self, now: float) -> bool:
        return now > self._due

    @contextmanager
    def _allowing(self, seconds: float) -> Iterator[None]:
        self._due = time.monotonic() + seconds
        yield
        self._due = math.inf

    def _handle(self, trigger: Trigger) -> None:
        try:
            outcome = self._inspect(trigger)
        except FrameError as error:
            outcome = Outcome(Reason.UNREADABLE_IMAGE, str(error))
        except CameraError as error:
            self._set_fault(Fault.CAMERA, error)
            outcome = Outcome(Reason.NO_FRAME, str(error))
        except Exception as error:  # A bug costs one part, and must not stop the line.
            log.exception("part %d: the inspection failed", trigger.part_id)
            outcome = Outcome(Reason.INTERNAL_ERROR, repr(error))
        if outcome:
            with self._shared.locked() as handshake:
                handshake.finish(trigger, outcome, time.monotonic())

    def _inspect(self, trigger: Trigger) -> Outcome | None:
        """None if the part has been cancelled or decided meanwhile."""
        job = self._jobs[trigger.job]
        exposure = self._camera.grab(trigger.sequence, job.encoding)
        with self._shared.locked() as handshake:
            if not handshake.exposed(trigger, exposure.at):
                return None
        result = job.inspect(exposure.frame)
        return Outcome(
            result.reason,
            result.message,
            result.delta_e,
            bool(result.colour_near_limit),
            bool(result.light_near_limit),
        )

    def _change_job(self, job: int) -> None:
        # Saved first, so that a job that fails is not replaced by the old one at the next start.
        if job != self._memory.job:
            self._memory = self._memory.model_copy(update={"job": job})
            self._attempt(Fault.STORAGE, self._save_memory)
        self._jobs = {}
        try:
            self._jobs = {job: self._open_job(self._station.job_folder(job))}
            log.info("job %d is open", job)
        except InkwatchError as error:
            log.error("job %d cannot be opened: %s", job, error)
        except Exception:  # The PLC can still change to another job.
            log.exception("job %d cannot be opened", job)
        with self._shared.locked() as handshake:
            handshake.finish_job_change(opened=job in self._jobs)

    def _mend_faults(self) -> None:
        mends = {Fault.CAMERA: self._camera.connect, Fault.STORAGE: self._save_memory}
        for fault, mend in mends.items():
            with self._shared.locked() as handshake:
                present = handshake.has_fault(fault)
            if present:
                self._attempt(fault, mend)

    def _save_memory(self) -> None:
        write_memory(self._station.data_dir, self._memory)

    def _attempt(self, fault: Fault, action: Callable[[], None]) -> None:
        try:
            action()
        except InkwatchError as error:
            self._set_fault(fault, error)
        else:
            self._set_fault(fault, None)

    def _set_fault(self, fault: Fault, cause: InkwatchError | None) -> None:
        with self._shared.locked() as handshake:
            is_new = not handshake.has_fault(fault)
            handshake.set_fault(fault, cause is not None)
        if cause and is_new:
            log.error("%s", cause)
