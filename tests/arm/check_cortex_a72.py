"""The demo's parts on an emulated Cortex-A72 and on this machine. Run by `make check-arm`."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from edge.demo.parts import GOLDEN, PARTS, photograph
from edge.frames.files import write_image

MAX_DIFFERENCE = 0.02  # dE00: a hundredth of the default tolerance.
NATIVE = [sys.executable]

pytestmark = pytest.mark.skipif(not shutil.which("apt-get"), reason="needs Debian's apt")


@pytest.fixture(scope="module")
def emulated(tmp_path_factory):
    """The command that starts the arm64 Python."""
    folder = tmp_path_factory.mktemp("arm64")
    unpack = Path(__file__).with_name("unpack_arm64.sh")
    subprocess.run([unpack, folder, sys.executable], check=True)
    qemu, root = folder / "qemu/usr/bin/qemu-aarch64-static", folder / "root"
    path = f"PYTHONPATH={folder / 'wheels'}"
    yield [qemu, "-cpu", "cortex-a72", "-L", root, "-E", path, root / "usr/bin/python3", "-s"]
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def frames(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("frames"), np.random.default_rng(0)
    write_image(folder / "golden.png", photograph(GOLDEN, rng).pixels)
    for number, part in enumerate(PARTS):
        write_image(folder / f"parts/{number:02}.png", photograph(part, rng).pixels)
    return folder


def output(python, *arguments, statuses=(0,)):
    done = subprocess.run([*python, "-P", *arguments], capture_output=True, text=True)
    assert done.returncode in statuses, done.stderr
    return done.stdout


def results(teacher, inspector, frames, job):
    output(teacher, "-m", "edge", "teach", frames / "golden.png", "--out", job)
    inspect = ["-m", "edge", "inspect", job, frames / "parts", "--json"]
    return list(map(json.loads, output(inspector, *inspect, statuses=(0, 1)).splitlines()))


def differences(result):
    """Every dE00 of a result, by name."""
    regions = {r["name"]: r["delta_e"] for r in result["regions"] + result["pictures"]}
    return regions if result["delta_e"] is None else regions | {"the part": result["delta_e"]}


def test_the_emulated_python_is_arm_with_the_same_libraries(emulated):
    script = (
        "import platform, edge, cv2, numpy, onnxruntime;"
        "print(platform.machine(), *(m.__version__ for m in (cv2, numpy, onnxruntime)))"
    )
    _, *versions = output(NATIVE, "-c", script).split()
    assert output(emulated, "-c", script).split() == ["aarch64", *versions]


@pytest.mark.parametrize("taught", ["on this machine", "on ARM"])
def test_arm_gives_the_same_verdicts_and_colours(emulated, frames, tmp_path, taught, capsys):
    teacher = emulated if taught == "on ARM" else NATIVE
    expected = results(NATIVE, NATIVE, frames, tmp_path / "native")
    actual = results(teacher, emulated, frames, tmp_path / "arm")
    assert [r["verdict"] == "pass" for r in actual] == [part.fault is None for part in PARTS]
    gaps = []
    for here, there in zip(expected, actual, strict=True):
        assert (there["verdict"], there["reason"]) == (here["verdict"], here["reason"])
        ours, theirs = differences(here), differences(there)
        assert theirs.keys() == ours.keys()
        gaps += [abs(theirs[name] - ours[name]) for name in ours]
    with capsys.disabled():
        print(f"\ntaught {taught}: {len(gaps)} values of dE00 differ by {np.max(gaps):.5f} at most")
    assert np.max(gaps) <= MAX_DIFFERENCE
