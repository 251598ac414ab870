"""Runs fake_camera_cases.py in a network namespace of its own, because Aravis broadcasts."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ISOLATED = [
    "unshare",
    "--map-root-user",
    "--net",
    "sh",
    "-c",
    'ip link set lo up && exec "$@"',
    "-",
]


def test_frames_come_from_the_fake_gige_camera():
    if not all(map(shutil.which, ("arv-fake-gv-camera-0.8", "ip", "unshare"))):
        pytest.skip("needs Aravis's fake camera: apt-get install aravis-tools iproute2")
    if subprocess.run([*ISOLATED, "true"]).returncode:
        pytest.skip("needs the right to make a network namespace")
    cases = Path(__file__).with_name("fake_camera_cases.py")
    command = [*ISOLATED, sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", cases]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
