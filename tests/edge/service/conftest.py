import time

import pytest
import tomli_w

from firmware_bridge.codes import Reason, State
from firmware_bridge.registers import Register
from firmware_bridge.virtual_line import VirtualLine
from tests.edge.service.bench import GOOD, Bench, Client

PATIENCE_S = 30  # Only a failing test waits this long.


@pytest.fixture
def wait_for():
    def wait(condition):
        deadline = time.monotonic() + PATIENCE_S
        while not (value := condition()):
            assert time.monotonic() < deadline, "the condition never came true"
            time.sleep(0.01)
        return value

    return wait


@pytest.fixture
def cable():
    with VirtualLine() as cable:
        yield cable


@pytest.fixture
def station_file(tmp_path, cable):
    """Writes a station file on the cable, with deadlines that a busy machine cannot miss."""
    (tmp_path / "port").symlink_to(cable.box.port)

    def write(job=1, camera=None, **plc):
        delays = {f"max_{step}_delay_ms": 20_000 for step in ("exposure", "result", "reply")}
        settings = {
            "data_dir": "data",
            "job": job,
            "camera": camera or {"source": "folder", "path": "frames"},
            "plc": {"port": "port", "parity": "none", **delays, **plc},
        }
        path = tmp_path / "station.toml"
        path.write_text(tomli_w.dumps(settings), encoding="utf-8")
        return path

    return write


@pytest.fixture
def bench(tmp_path, station_file):
    bench = Bench(tmp_path, station_file)
    bench.load(GOOD)
    return bench


@pytest.fixture
def client(cable):
    with Client(cable) as client:
        yield client


@pytest.fixture
def reset(client, wait_for):
    def send():
        client.write_registers(Register.PART_ID, [0, 0])
        wait_for(lambda: client.shows(state=State.READY))

    return send


@pytest.fixture
def take_result(client, wait_for):
    """Waits for the next result, acknowledges it, and gives its number and reason."""

    def take():
        status = wait_for(lambda: (status := client.status())[Register.RESULT_ID] and status)
        client.write_registers(Register.ACK_ID, [status[Register.RESULT_ID]])
        reasons = {reason.code: reason for reason in Reason}
        return status[Register.RESULT_ID], reasons.get(status[Register.REASON])

    return take
