"""A throw-away box: a real systemd in private namespaces, and commands run inside it."""

import os
import re
import signal
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

PATIENCE_S = 120  # Only a failing test waits this long.
PATH = "/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.1)
    return value


class Box:
    def __init__(self, pid):
        self.pid = pid

    def command(self, script, online=False):
        """Only an `online` command has this machine's network, for apt and pip."""
        spaces = ["--mount", "--pid", "--uts", "--ipc", *([] if online else ["--net"])]
        enter = ["nsenter", "--target", str(self.pid), *spaces]
        return [*enter, "env", f"PATH={PATH}", "TMPDIR=/tmp", "bash", "-ec", script]

    def attempt(self, script, online=False, **options):
        command = self.command(script, online)
        return subprocess.run(command, capture_output=True, text=True, timeout=900, **options)

    def run(self, script, **options):
        done = self.attempt(script, **options)
        assert done.returncode == 0, done.stdout + done.stderr + self.log()[-3000:]
        return done.stdout.strip()

    def path(self, inside):
        """A path with no absolute links in it, as this process reaches it."""
        return Path(f"/proc/{self.pid}/root{inside}")

    def show(self, name):
        return self.run(f"systemctl show --value --property {name} inkwatch")

    def log(self):
        return self.attempt("journalctl --sync; journalctl --output cat").stdout


def own_cgroup():
    mounts = [line.split() for line in Path("/proc/mounts").read_text().splitlines()]
    root = next(Path(mount[1]) for mount in mounts if mount[2] == "cgroup2")
    return root / Path("/proc/self/cgroup").read_text().partition("0::/")[2].strip()


def is_process_1(pid):
    with suppress(OSError):
        return re.search(r"^NSpid:.*\t1$", Path(f"/proc/{pid}/status").read_text(), re.M)


def remove_cgroup(cgroup):
    wait_for(lambda: "populated 0" in (cgroup / "cgroup.events").read_text())
    for folder, _, _ in os.walk(cgroup, topdown=False):
        Path(folder).rmdir()


@contextmanager
def booted(folder):
    with ExitStack() as stack:
        cgroup = Path(tempfile.mkdtemp(prefix="inkwatch-", dir=own_cgroup()))
        cgroup.chmod(0o755)
        stack.callback(remove_cgroup, cgroup)
        join = ["sh", "-c", 'echo $$ >"$0/cgroup.procs" && exec "$@"', cgroup]
        spaces = ["--pid", "--fork", "--kill-child", "--mount", "--net", "--uts", "--ipc"]
        boot = ["unshare", *spaces, "--cgroup", Path(__file__).with_name("boot.sh"), folder]
        process = stack.enter_context(subprocess.Popen([*join, *boot], stdin=subprocess.DEVNULL))
        stack.callback(process.send_signal, signal.SIGKILL)

        def systemd_pid():
            assert process.poll() is None, "systemd did not boot"
            pids = (cgroup / "init.scope/cgroup.procs").read_text().split()
            return next((int(pid) for pid in pids if is_process_1(pid)), None)

        # systemd makes this scope after the root has been changed, so no command can miss the box.
        wait_for(lambda: process.poll() is not None or (cgroup / "init.scope").exists())
        box = Box(wait_for(systemd_pid))
        wait_for(lambda: box.attempt("systemctl is-active systemd-journald").returncode == 0)
        yield box
