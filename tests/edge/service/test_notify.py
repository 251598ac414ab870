import socket

import pytest

from edge.service.notify import Notifier
from firmware_bridge.codes import Fault
from firmware_bridge.registers import Register as R
from tests.edge.service.bench import SLOW


@pytest.fixture
def heard(tmp_path, monkeypatch):
    """Gives the lines that systemd would have got since the last call."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind("")  # Linux picks a free abstract name.
        manager.setblocking(False)
        monkeypatch.setenv("NOTIFY_SOCKET", "@" + manager.getsockname()[1:].decode())
        monkeypatch.setenv("WATCHDOG_USEC", "400000")

        def lines():
            try:
                return manager.recv(4096).decode().split("\n") + lines()
            except BlockingIOError:
                return []

        yield lines


def test_the_watchdog_is_fed_only_while_the_inspection_turns(bench, client, reset, heard, wait_for):
    bench.load(SLOW)
    with bench.running(max_exposure_delay_ms=1000, max_result_delay_ms=1000):
        wait_for(lambda: "READY=1" in heard())
        reset()
        client.write_registers(R.PART_ID, [1])
        wait_for(lambda: client.shows(fault=Fault.STALLED))
        heard()
        assert all(client.shows(fault=Fault.STALLED) for _ in range(40))
        assert heard() == []
        bench.release.set()
        wait_for(lambda: "WATCHDOG=1" in heard())
    assert heard()[-1] == "STOPPING=1"


def test_a_socket_that_has_gone_does_no_harm_and_is_told_when_it_is_back(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NOTIFY_SOCKET", "notify")
    notifier = Notifier()
    notifier.alive("ready", 0)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind("notify")
        notifier.alive("ready", 0)
        assert manager.recv(4096, socket.MSG_DONTWAIT).startswith(b"READY=1\n")
