"""The installer and the unit, under a real systemd. Run by `make check-systemd`, as root."""

import json
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import tomli_w

from edge.demo.parts import GOLDEN, PARTS, photograph
from edge.frames.files import write_image
from tests.systemd.box import booted, wait_for

CHECKOUT = Path(__file__).resolve().parents[2]
INSTALL = "SUDO_USER=teacher /srv/checkout/systemd/install.sh"
CONFIG = "/etc/inkwatch/station.toml"
DROP_IN = "/etc/systemd/system/inkwatch.service.d/check.conf"
FOLDER_CAMERA = {"source": "folder", "path": "/srv/frames"}
GOOD, BAD = PARTS[1], PARTS[5]

pytestmark = pytest.mark.skipif(
    os.geteuid() != 0 or not Path("/lib/systemd/systemd").exists() or not shutil.which("apt-get"),
    reason="needs root on Debian, and systemd",
)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A box after the steps of docs/install.md, with a job taught by an ordinary user."""
    with booted(tmp_path_factory.mktemp("box")) as box:
        ignore = shutil.ignore_patterns(".*", "build", "__pycache__")
        shutil.copytree(CHECKOUT, box.path("/srv/original"), ignore=ignore)
        box.run("cp -r /srv/original /srv/checkout; useradd --create-home teacher")
        box.run(f"umask 077; {INSTALL}", online=True)
        box.run("apt-get -qq update; apt-get -qq install socat", online=True)
        rng = np.random.default_rng(0)
        for name, part in {"golden": GOLDEN, "frames/1": GOOD, "frames/2": BAD}.items():
            write_image(box.path(f"/srv/{name}.png"), photograph(part, rng).pixels)
        teach = "umask 077; inkwatch teach /srv/golden.png --out /var/lib/inkwatch/jobs/1"
        box.run(f"chmod -R a+rX /srv; runuser -u teacher -- sh -c '{teach}'")
        ends = [f"pty,raw,echo=0,link=/dev/{end},group=dialout,mode=660" for end in ("box", "plc")]
        box.run(f"systemd-run socat {' '.join(ends)}")
        wait_for(box.path("/dev/plc").is_symlink)
        yield box


@pytest.fixture
def box(installed):
    """The same box, with the service freshly started."""
    installed.run(f"rm -rf {DROP_IN} /srv/checkout; cp -r /srv/original /srv/checkout")
    configure(installed, FOLDER_CAMERA)
    installed.run("systemctl daemon-reload; systemctl enable inkwatch; systemctl restart inkwatch")
    return installed


def configure(box, camera):
    delays = {f"max_{step}_delay_ms": 5000 for step in ("exposure", "result", "reply")}
    plc = {"port": "/dev/box", "parity": "none", **delays}
    station = {"data_dir": "/var/lib/inkwatch", "job": 1, "camera": camera, "plc": plc}
    box.path(CONFIG).write_text(tomli_w.dumps(station))


def send_parts(box):
    plc = "inkwatch plc-sim /dev/plc --parity none --count 2 --every-ms 0 --wait-ms 60000 --json"
    done = box.attempt(f"runuser -u teacher -- {plc}")
    assert done.stdout, done.stderr + box.log()[-3000:]
    return list(map(json.loads, done.stdout.splitlines()))


def is_inspecting(box):
    return sorted(part["verdict"] for part in send_parts(box)) == ["pass", "reject"]


def wait_for_restart(box, pid):
    wait_for(lambda: box.show("MainPID") not in (pid, "0") and box.show("SubState") == "running")


def version_in_force(box):
    return box.run("readlink /opt/inkwatch/current")


def kept_files(box):
    return box.run(f"find {CONFIG} /var/lib/inkwatch/jobs -type f | sort | xargs sha256sum")


def edit(box, name, old, new):
    path = box.path(f"/srv/checkout/{name}")
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_it_becomes_ready_confined_and_inspects(box, capsys):
    assert (box.show("Type"), box.show("SubState")) == ("notify", "running")
    pid = box.show("MainPID")
    assert box.run(f"stat --format %U /proc/{pid}") == "inkwatch"
    assert "ORT_DISABLE_TELEMETRY=1" in box.run(f"cat /proc/{pid}/environ")
    assert re.search(r"^Seccomp:\s+2", box.run(f"cat /proc/{pid}/status"), re.M)
    assert is_inspecting(box)
    score = re.search(r"level for \S+ ([\d.]+)", box.run("systemd-analyze security inkwatch"))[1]
    with capsys.disabled():
        print(f"\nsystemd-analyze security: {score}")
    assert float(score) <= 2.5


def test_an_idle_service_outlives_the_watchdog(box):
    pid, started = box.show("MainPID"), int(box.show("WatchdogTimestampMonotonic"))
    wait_for(lambda: int(box.show("WatchdogTimestampMonotonic")) > started + 12e6)
    assert box.show("MainPID") == pid


@pytest.mark.parametrize(("signal", "cause"), [("KILL", "signal"), ("STOP", "watchdog")])
def test_it_is_restarted_after_a_crash_and_a_freeze(box, signal, cause):
    pid, seen = box.show("MainPID"), len(box.log())
    box.run(f"kill -{signal} {pid}")
    wait_for_restart(box, pid)
    assert f"Failed with result '{cause}'" in box.log()[seen:]
    assert is_inspecting(box)


def test_it_is_restarted_when_only_the_inspection_hangs(box):
    # Python imports this at its start. Every other thread goes on as usual.
    box.run("mkdir -p /srv/hang")
    box.path("/srv/hang/sitecustomize.py").write_text(
        "import edge, threading\nedge.Inspector.examine = lambda *_: threading.Event().wait()\n"
    )
    add_to_unit(box, "Environment=PYTHONPATH=/srv/hang")
    pid, seen = box.show("MainPID"), len(box.log())
    box.run("rm -r /srv/hang")
    assert not send_parts(box)[0]["accepted"]
    wait_for_restart(box, pid)
    assert "Failed with result 'watchdog'" in box.log()[seen:]
    assert "sitecustomize.py" in box.log()[seen:]  # The log shows where it hung.
    assert is_inspecting(box)


def add_to_unit(box, line):
    box.run(f"install -D -m 644 /dev/stdin {DROP_IN}", input=f"[Service]\n{line}\n")
    box.run("chmod -R a+rX /srv; systemctl daemon-reload; systemctl restart inkwatch")


def test_it_stops_cleanly(box):
    box.run("systemctl stop inkwatch")
    state = [box.show(name) for name in ("ActiveState", "Result", "ExecMainStatus")]
    assert state == ["inactive", "success", "0"]


def test_the_checklist_s_commands_work_for_their_users(box):
    box.run("systemctl stop inkwatch")
    box.run(f"runuser -u teacher -- inkwatch grab --config {CONFIG} --out /home/teacher/goldens")
    box.run(f"runuser -u inkwatch -- inkwatch doctor --config {CONFIG}")
    box.run("systemctl start inkwatch")
    assert is_inspecting(box)


def test_it_keeps_trying_until_the_port_is_there(box):
    box.run("mv /dev/box /dev/unplugged; systemctl restart inkwatch || true")
    try:
        wait_for(lambda: int(box.show("NRestarts")) >= 2)
    finally:
        box.run("mv /dev/unplugged /dev/box")
    assert is_inspecting(box)


def test_the_unit_leaves_room_for_what_is_needed_and_no_more(box):
    # A ttyS that no machine has, and a number that is set aside for experiments.
    box.run("mknod /dev/probe-serial c 4 255; mknod -m 666 /dev/probe-other c 60 0")
    box.run("chgrp dialout /dev/probe-serial; chmod 660 /dev/probe-serial")
    box.run("mkdir -m 777 /srv/open; chmod 755 /home/teacher")
    probe = "/opt/inkwatch/current/bin/python /srv/original/tests/systemd/sandbox_probe.py"
    needed = ["a serial port", "a TCP port", "netlink", "cpuinfo", "its data"]
    unconfined = box.run(f"runuser -u inkwatch -- {probe}; rm /srv/open/probe")
    assert len(json.loads(unconfined.removeprefix("reaches"))) == len(needed) + 3
    add_to_unit(box, f"ExecStartPre={probe}")
    assert json.loads(re.findall(r"^reaches (.*)", box.log(), re.M)[-1]) == needed


def test_frames_come_from_a_gige_camera(box):
    box.run("systemd-run --unit camera arv-fake-gv-camera-0.8 -i 127.0.0.1")
    camera = {"device": "127.0.0.1", "exposure_us": 10_000, "pixel_format": "BayerRG8"}
    configure(box, {"source": "genicam", "width": 320, "height": 240, **camera})
    try:
        box.attempt("systemctl restart inkwatch")
        # Only a frame that came whole is compared with the job's size.
        wait_for(lambda: "wrong_size" in [part["reason"] for part in send_parts(box)])
    finally:
        box.run("systemctl stop camera")


def test_a_second_run_changes_nothing(box):
    before = version_in_force(box), box.show("MainPID"), kept_files(box)
    box.run(INSTALL)
    assert (version_in_force(box), box.show("MainPID"), kept_files(box)) == before


FAILURES = {
    "pip could not": ("pyproject.toml", '"pyserial>=3.5"', '"pyserial>=3.5,<3"'),
    "fails its demo": ("edge/cli/run.py", "    station = ", "    1 / 0\n    station = "),
    "cannot read": ("edge/jobs/folder.py", '"standard.npz"', '"renamed.npz"'),
    "does not stay up": ("systemd/inkwatch.service", "Restart=", "RuntimeMaxSec=5\nRestart="),
}


@pytest.mark.parametrize("message", FAILURES)
def test_a_failed_upgrade_leaves_the_old_version_running(box, message):
    def snapshot():
        files = box.run("ls /opt/inkwatch/versions; cat /etc/systemd/system/inkwatch.service")
        return version_in_force(box), kept_files(box), files

    before, pid = snapshot(), box.show("MainPID")
    edit(box, *FAILURES[message])
    done = box.attempt(INSTALL, online=True)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert snapshot() == before
    assert (box.show("MainPID") == pid) == (message != "does not stay up")
    assert is_inspecting(box)


def test_an_upgrade_runs_the_new_version_with_the_old_data(box):
    assert is_inspecting(box)
    before, state = kept_files(box), box.path("/var/lib/inkwatch/state.toml")
    boots = int(re.search(r"boot_count = (\d+)", state.read_text())[1])
    edit(box, "pyproject.toml", '\nversion = "', '\nversion = "9')
    box.run(INSTALL, online=True)
    assert "version 9" in box.run("inkwatch --version")
    assert version_in_force(box) in box.run(f"cat /proc/{box.show('MainPID')}/cmdline")
    assert kept_files(box) == before
    assert f"boot_count = {boots + 1}" in state.read_text()
    assert is_inspecting(box)


def test_the_installer_needs_root(box):
    done = box.attempt("runuser -u teacher -- /srv/checkout/systemd/install.sh")
    assert (done.returncode, done.stderr.count("\n"), "sudo" in done.stderr) == (2, 1, True)
