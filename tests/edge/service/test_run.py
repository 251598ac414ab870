"""`inkwatch run` as its own process, with a real job and a real photograph."""

import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import cv2
import pytest
from skimage import data

from edge.frames.files import write_image
from firmware_bridge.codes import Reason, State
from firmware_bridge.errors import LinkError
from firmware_bridge.registers import Register as R
from firmware_bridge.simulated_plc import SimulatedPlc

INKWATCH = [sys.executable, "-m", "edge"]


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    """A job, and two frames: the photograph under a warmer lamp, and with its orange gone red."""
    folder = tmp_path_factory.mktemp("taught")
    golden = cv2.cvtColor(data.astronaut(), cv2.COLOR_RGB2BGR)
    hsv = cv2.cvtColor(golden, cv2.COLOR_BGR2HSV)
    orange = cv2.inRange(hsv, (3, 120, 80), (15, 255, 255)) > 0
    bad = golden.copy()
    bad[orange, 1] = bad[orange, 1] * 0.7
    write_image(folder / "golden.png", golden)
    write_image(folder / "frames/1-good.png", (golden * (0.88, 0.94, 0.98)).round().astype("uint8"))
    write_image(folder / "frames/2-bad.png", bad)
    teach = ["teach", folder / "golden.png", "--out", folder / "data/jobs/1"]
    subprocess.run([*INKWATCH, *teach], check=True)
    return folder


@pytest.fixture
def config(taught, tmp_path, station_file):
    shutil.copytree(taught, tmp_path, dirs_exist_ok=True)
    return station_file()


@contextmanager
def service(config):
    command = [*INKWATCH, "run", "--config", config]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            yield run
        finally:
            run.kill()


def mbpoll(cable, register, *values):
    """Write the values, or with none read from the register to the end of the map."""
    line = ["-m", "rtu", "-b", "19200", "-P", "none", "-a", "1", "-0", "-1", "-o", "5"]
    count = [] if values else ["-c", str(max(R) + 1 - register)]
    command = ["mbpoll", *line, "-r", str(register.value), *count, cable.plc.port]
    done = subprocess.run([*command, *map(str, values)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return {R(int(a)): int(v) for a, v in re.findall(r"^\[(\d+)\]:\s+(\d+)", done.stdout, re.M)}


@pytest.mark.skipif(not shutil.which("mbpoll"), reason="needs mbpoll: apt-get install mbpoll")
def test_mbpoll_reads_pass_and_reject_under_the_right_numbers(config, cable, wait_for):
    def next_result():
        status = mbpoll(cable, R.MAP_VERSION)
        return status[R.RESULT_ID] and status

    with service(config) as run:
        assert any("waiting_for_reset" in line for line in run.stderr)
        assert mbpoll(cable, R.MAP_VERSION)[R.STATE] == State.WAITING_FOR_RESET
        mbpoll(cable, R.PART_ID, 0, 0)
        mbpoll(cable, R.PART_ID, 41)
        mbpoll(cable, R.PART_ID, 42)
        good = wait_for(next_result)
        mbpoll(cable, R.ACK_ID, 41)
        bad = wait_for(next_result)
    assert [good[r] for r in (R.RESULT_ID, R.VERDICT, R.REASON, R.RESULT_JOB)] == [41, 1, 0, 1]
    assert [bad[r] for r in (R.RESULT_ID, R.VERDICT, R.RESULT_JOB)] == [42, 2, 1]
    assert bad[R.REASON] == Reason.COLOUR.code
    assert good[R.DELTA_E] <= 200 < bad[R.DELTA_E] < 32767


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_stops_the_service_cleanly(config, cable, stop):
    with service(config) as run, SimulatedPlc(cable.plc) as plc:
        plc.connect(give_up=lambda: run.poll() is not None)
        assert [plc.present(30).accepted for _ in range(2)] == [True, False]
        run.send_signal(stop)
        output, log = run.communicate(timeout=30)
    assert (run.returncode, output) == (0, "")
    assert "part 2: reject" in log
    assert log.endswith("stopped\n")


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"parity": "even"}, 'parity = "none"'), ({"buad": 1}, "baud?"), ({"job": 5}, "jobs/5")],
)
def test_a_wrong_set_up_ends_with_one_line_and_status_2(config, station_file, settings, message):
    with service(station_file(**settings)) as run:
        _, log = run.communicate(timeout=30)
    assert (run.returncode, log.count("\n")) == (2, 1)
    assert message in log


def test_a_damaged_job_passes_nothing_at_a_later_start_or_a_first(config, cable):
    with service(config) as run, SimulatedPlc(cable.plc) as plc:
        plc.connect(give_up=lambda: run.poll() is not None)
    (model,) = (config.parent / "data/jobs/1").rglob("*.onnx")
    model.write_bytes(model.read_bytes()[:100])
    with service(config) as run, SimulatedPlc(cable.plc) as plc:
        with pytest.raises(LinkError, match="job fault"):
            plc.connect(give_up=lambda: run.poll() is not None)
        assert plc.present(30).reason is Reason.STATION_FAULT
    (config.parent / "data/state.toml").unlink()
    with service(config) as run:
        _, log = run.communicate(timeout=30)
    assert (run.returncode, log.count("\n")) == (2, 1)
    assert model.name in log
