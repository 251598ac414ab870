"""Starts the service, watches it, and stops it.

One thread answers the PLC and one inspects, so a reply never waits for an inspection. The calling
thread only keeps time, so deadlines and signals work even while a camera or a disk hangs.
"""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing

from edge.cameras.camera import Camera
from edge.cameras.folder import FolderCamera
from edge.cameras.settings import CameraSettings
from edge.errors import InkwatchError
from edge.service.logbook import Logbook
from edge.service.memory import Memory, read_memory, write_memory
from edge.service.notify import Notifier
from edge.service.shared_handshake import SharedHandshake
from edge.service.station import Station
from edge.service.worker import OpenJob, Worker
from firmware_bridge.codes import Fault, State
from firmware_bridge.errors import LinkError
from firmware_bridge.handshake import Handshake
from firmware_bridge.registers import Register, next_count
from firmware_bridge.server import Server

TICK_S = 0.1  # A fifth of the 500 ms within which the PLC expects the heartbeat to move.
STOP_S = 2.0  # The wait for a thread to end: many inspections long, and short for a person.

log = logging.getLogger(__name__)


def make_camera(settings: CameraSettings) -> Camera:
    return FolderCamera(settings.location)


def serve(
    station: Station, camera: Camera, open_job: OpenJob, should_stop: Callable[[], bool]
) -> None:
    """Run the station until told to stop. Raises InkwatchError if it is set up wrongly."""
    with ExitStack() as stack:
        # The port comes first: its lock keeps a second service away from camera and state.
        server = stack.enter_context(closing(_open_server(station)))
        stack.enter_context(closing(camera)).connect()
        memory = _boot(station, open_job)
        shared = SharedHandshake(Handshake(memory.job, memory.boot_count, station.plc.deadlines))
        worker = Worker(station, memory, shared, camera, open_job)
        stop = threading.Event()
        # They are daemons, so that one that hangs cannot keep the process alive.
        threads = [
            threading.Thread(target=server.serve, args=[shared, stop], name="serial", daemon=True),
            threading.Thread(target=worker.run, args=[stop], name="inspection", daemon=True),
        ]
        for thread in threads:
            thread.start()
            stack.callback(thread.join, STOP_S)
        stack.callback(stop.set)
        log.info("start %d: unit %d on %s", memory.boot_count, station.plc.unit, station.plc.port)
        _watch(shared, worker, threads, should_stop)
    log.info("stopped")


def _open_server(station: Station) -> Server:
    try:
        return Server(station.plc.line, station.plc.max_reply_delay_ms / 1000)
    except LinkError as error:
        raise InkwatchError(f"plc.port {error}") from error


def _boot(station: Station, open_job: OpenJob) -> Memory:
    memory = read_memory(station.data_dir)
    if memory is None:
        # At the first start a bad job is a wrong set-up. Later it is a fault, and the service
        # stays up, because only the PLC can ask for another job.
        open_job(station.job_folder(station.job))
        memory = Memory(format=1, boot_count=0, job=station.job)
    elif memory.job != station.job:
        log.info("going on with job %d; the station file's is only for a first start", memory.job)
    memory = memory.model_copy(update={"boot_count": next_count(memory.boot_count)})
    write_memory(station.data_dir, memory)
    return memory


def _watch(
    shared: SharedHandshake,
    worker: Worker,
    threads: Sequence[threading.Thread],
    should_stop: Callable[[], bool],
) -> None:
    logbook, notifier = Logbook(), Notifier()
    stopping = False
    while not stopping:
        time.sleep(TICK_S)
        stopping = should_stop()
        for thread in threads:
            if not thread.is_alive():
                raise RuntimeError(f"the {thread.name} thread has died")
        with shared.locked() as handshake:
            now = time.monotonic()
            stalled = worker.is_stalled(now)
            handshake.set_fault(Fault.STALLED, stalled)
            handshake.expire(now)
            if not stalled:
                handshake.beat()
            decisions, status = handshake.take_decisions(), handshake.read()
            plc_is_silent = handshake.plc_is_silent(now)
        logbook.note_status(status, plc_is_silent)
        logbook.note_parts(decisions)
        state = State(status[Register.STATE])
        if not stalled and state is not State.STARTING:
            notifier.alive(state.word, now)
    notifier.stopping()
