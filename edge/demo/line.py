"""Starting `inkwatch run` on a pseudo-terminal, with a simulated PLC at the other end."""

import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import tomli_w

from edge.errors import InkwatchError
from edge.storage import write_file
from firmware_bridge.errors import LinkError
from firmware_bridge.simulated_plc import SimulatedPlc
from firmware_bridge.virtual_line import VirtualLine

DATA = Path("data")
JOB = DATA / "jobs/1"
FRAMES = Path("frames")
_LOG = "service.log"
_PATIENCE_MS = 4000  # The demo shares its computer with whatever else runs there.


@contextmanager
def running_line(folder: Path, listen: str | None = None) -> Iterator[SimulatedPlc]:
    """`folder` holds JOB and FRAMES. With `listen`, the service has a page there."""
    config, log = folder / "station.toml", folder / _LOG
    with VirtualLine() as cable, log.open("wb") as output:
        plc_table = {
            "port": cable.box.port,
            "parity": "none",
            "max_exposure_delay_ms": _PATIENCE_MS,
            "max_result_delay_ms": _PATIENCE_MS,
        }
        camera = {"source": "folder", "path": str(FRAMES)}
        station = {"data_dir": str(DATA), "job": 1, "camera": camera, "plc": plc_table}
        if listen:
            station["web"] = {"listen": listen}
        write_file(config, tomli_w.dumps(station).encode())
        # -P keeps a folder named edge in the user's working directory from being run instead.
        command = [sys.executable, "-P", "-m", "edge", "run", "--config", str(config)]
        with subprocess.Popen(command, stderr=output) as service:
            try:
                with SimulatedPlc(cable.plc) as plc:
                    plc.connect(give_up=lambda: service.poll() is not None)
                    yield plc
            except LinkError as error:
                raise InkwatchError(f"{error}. The service said: {log.read_text()}") from error
            finally:
                service.terminate()


def page_url(folder: Path) -> str:
    """Of a line that is running."""
    return str(re.findall(r"the page is at (\S+)", (folder / _LOG).read_text(encoding="utf-8"))[0])
