import time

import pytest
import tomli_w

from firmware_bridge.virtual_line import VirtualLine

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

    def write(job=1, **plc):
        delays = {f"max_{step}_delay_ms": 20_000 for step in ("exposure", "result", "reply")}
        settings = {
            "data_dir": "data",
            "job": job,
            "camera": {"source": "folder", "path": "frames"},
            "plc": {"port": "port", "parity": "none", **delays, **plc},
        }
        path = tmp_path / "station.toml"
        path.write_text(tomli_w.dumps(settings), encoding="utf-8")
        return path

    return write
