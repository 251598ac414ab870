"""The wired and the free-running mode, and live cameras that go wrong."""

import queue
import time

import numpy as np
import pytest

from edge.cameras.camera import Arrival, CameraError, DamagedFrame
from edge.cameras.frozen import LiveCamera
from edge.cameras.v4l2 import V4l2Camera
from edge.frames.frame import Frame
from edge.service.modes.camera import CameraTriggered
from edge.service.modes.free import FreeRunning
from edge.service.modes.plc import PlcTriggered
from firmware_bridge.codes import Fault, Reason, State
from firmware_bridge.registers import Register as R
from tests.edge.cameras.webcam import Webcam, webcam_table
from tests.edge.service.bench import BAD, GOOD

WIRED = {"source": "genicam", "device": "none", "exposure_us": 100, "trigger_input": "Line1"}
WINDOW_MS = 400


class Sensor:
    """A stream whose frames the test exposes."""

    transit_s = 0.05

    def __init__(self):
        self.arrivals = queue.Queue()

    def fire(self, kind, missed=0, at=None):
        frame = Frame(np.full((16, 16, 3), kind, np.uint8)) if kind in (GOOD, BAD) else kind
        self.arrivals.put(Arrival(frame, at or time.monotonic(), missed))

    def receive(self, timeout, encoding):
        try:
            arrival = self.arrivals.get(timeout=timeout)
        except queue.Empty:
            return None
        if isinstance(arrival.frame, CameraError):
            raise arrival.frame
        return arrival

    def connect(self):
        pass

    check = close = connect


@pytest.fixture
def sensor():
    return Sensor()


def test_a_wired_part_needs_one_whole_frame_in_its_window(
    bench, sensor, client, reset, take_result
):
    scripts = []

    class Fired(CameraTriggered):
        """Exposes at set times from the trigger, so that a busy machine changes nothing."""

        def _handle(self, trigger):
            for share, kind, missed in scripts.pop():
                sensor.fire(kind, missed, trigger.at + share * WINDOW_MS / 1000)
            super()._handle(trigger)

    cases = [
        ([(0.1, GOOD, 0)], None),
        ([(0.1, BAD, 0)], Reason.COLOUR),
        ([], Reason.NO_FRAME),
        ([(0.1, GOOD, 0), (0.9, GOOD, 0)], Reason.EXTRA_FRAME),
        ([(-0.1, GOOD, 0), (0.1, BAD, 0)], Reason.COLOUR),
        ([(0.1, GOOD, 1)], Reason.EXTRA_FRAME),
        ([(0.1, DamagedFrame("holes"), 0)], Reason.DAMAGED_FRAME),
        ([(1.01, GOOD, 0)], Reason.NO_FRAME),
    ]
    bench.new_worker = lambda place: Fired(place, sensor)
    with bench.running(camera=WIRED, trigger="camera", max_exposure_delay_ms=WINDOW_MS):
        reset()
        for part_id, (script, reason) in enumerate(cases, 1):
            scripts.append(script)
            client.write_registers(R.PART_ID, [part_id])
            window_ends = time.monotonic() + 1.1 * WINDOW_MS / 1000
            assert take_result() == (part_id, reason)
            time.sleep(max(0, window_ends - time.monotonic()))


def test_frames_with_no_number_are_counted_and_discarded(bench, sensor, client, reset, wait_for):
    bench.new_worker = lambda place: CameraTriggered(place, sensor)
    for _ in range(3):
        sensor.fire(GOOD)
    with bench.running(camera=WIRED, trigger="camera", max_reply_delay_ms=200):
        reset()
        wait_for(lambda: bench.console.stray_frames() == 3)
        assert client.shows(result_id=0, passed=0)
    with bench.journal() as journal:
        assert [e.code for e in journal.events() if e.kind == "stray_frames"] == [3]


def test_a_web_reports_every_stretch_that_did_not_pass(
    bench, sensor, client, reset, take_result, wait_for
):
    bench.new_worker = lambda place: FreeRunning(place, sensor)
    with bench.running(camera=WIRED, trigger="free", max_frame_gap_ms=600_000):
        sensor.fire(BAD)  # Before the reset.
        reset()
        for kind, missed in ((GOOD, 9), (BAD, 0), (BAD, 0), (GOOD, 0), (GOOD, 2), (BAD, 0)):
            sensor.fire(kind, missed)
        sensor.fire(CameraError("unplugged"))
        reasons = [Reason.COLOUR, Reason.MISSED_FRAMES, Reason.COLOUR, Reason.NO_FRAME]
        assert [take_result() for _ in reasons] == list(enumerate(reasons, 1))
        wait_for(lambda: client.shows(state=State.READY, passed=3, rejected=3, result_id=0))
        before_the_change = time.monotonic()
        client.write_registers(R.JOB_REQUEST, [2])
        wait_for(lambda: client.shows(state=State.READY, job=2))
        sensor.fire(GOOD, at=before_the_change)
        assert take_result() == (5, Reason.CHANGING_JOB)
    with bench.journal() as journal:
        assert [part.part_id for part in journal.parts()] == [0, 1, 1, 0, 2, 0, 3, 4, 5]


def test_a_web_with_no_frames_is_a_fault_until_one_comes(bench, sensor, client, wait_for):
    bench.new_worker = lambda place: FreeRunning(place, sensor)
    with bench.running(camera=WIRED, trigger="free", max_frame_gap_ms=300):
        client.write_registers(R.PART_ID, [0, 0])
        wait_for(lambda: client.shows(fault=Fault.CAMERA, reason=Reason.NO_FRAME.code))
        sensor.fire(GOOD)
        wait_for(lambda: client.shows(passed=1))


def test_files_run_free_at_their_frame_rate(bench, reset, take_result):
    bench.load(GOOD, BAD, BAD)
    camera = {"source": "folder", "path": "frames", "frame_rate": 30}
    with bench.running(camera=camera, trigger="free"):
        reset()
        assert [take_result() for _ in range(2)] == [(1, Reason.COLOUR), (2, Reason.COLOUR)]
    with bench.journal() as journal:
        assert [part.part_id for part in journal.parts()][:5] == [0, 1, 1, 0, 2]


@pytest.fixture
def webcam(bench):
    webcam = Webcam()
    bench.new_worker = lambda place: PlcTriggered(
        place, LiveCamera(V4l2Camera(place.station.camera, lambda: webcam))
    )
    return webcam


def test_a_bad_part_is_not_passed_on_frames_of_the_good_one_before_it(
    bench, webcam, client, reset, take_result
):
    with bench.running(camera=webcam_table(bench.folder)):
        reset()
        webcam.fill_buffers()
        webcam.scene = BAD
        client.write_registers(R.PART_ID, [1])
        assert take_result() == (1, Reason.COLOUR)


def test_a_frozen_camera_is_a_fault_until_it_lives_and_holds_its_settings(
    bench, webcam, client, reset, take_result, wait_for
):
    with bench.running(camera=webcam_table(bench.folder)):
        reset()
        webcam.is_frozen = True
        client.write_registers(R.PART_ID, [1])
        assert take_result() == (1, Reason.NO_FRAME)
        assert "bit for bit" in bench.console.faults()[Fault.CAMERA]
        # The two overlap, so that no try can fall between them.
        for mishaps in ((True, False), (True, True), (False, True)):
            webcam.is_frozen, webcam.is_stubborn = mishaps
            tries = webcam.openings
            wait_for(lambda tries=tries: webcam.openings > tries + 1)
            assert client.shows(state=State.FAULT, fault=Fault.CAMERA)
        webcam.is_stubborn = False
        wait_for(lambda: client.shows(state=State.READY))


def test_a_camera_that_is_late_after_a_power_cut_is_waited_for(bench, webcam, client, wait_for):
    camera = webcam_table(bench.folder)
    webcam.is_stubborn = True
    with pytest.raises(CameraError, match="exposure mode"):
        bench.serve(lambda: False, camera=camera)
    webcam.is_stubborn = False
    bench.serve(lambda: bool(bench.console), camera=camera)
    webcam.is_stubborn = True
    with bench.running(camera=camera):
        wait_for(lambda: client.shows(fault=Fault.CAMERA))
        webcam.is_stubborn = False
        wait_for(lambda: client.shows(fault=0))
