"""Keeps the page's process running beside the service, and answers it."""

import logging
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from multiprocessing.reduction import send_handle

from edge.errors import InkwatchError
from edge.service.console import Console
from edge.service.station import Station
from edge.service.web_settings import WebSettings
from edge.web.channel import receive, send
from edge.web.extra import require_web_extra
from edge.web.window import Window

NICENESS = 10  # About a tenth of the service's weight, where cores are short.
RESTART_S = 2.0  # A page that keeps failing must not take a core to start again and again.
LOOK_S = 0.1  # Between looks for a stop.

log = logging.getLogger(__name__)


@contextmanager
def hosting_page(station: Station) -> Iterator[Callable[[Console], None]]:
    """Gives `serve` its `on_start`. A wrong set-up is refused before the service starts."""
    if station.web is None:
        yield lambda _: None
        return
    require_web_extra()
    _check_certificate(station.web)
    stop = threading.Event()
    threads: list[threading.Thread] = []
    with _listen(station.web) as listener:
        url = _url(station.web, listener)

        def start(console: Console) -> None:
            log.info("the page is at %s", url)
            arguments = console, listener, stop
            threads.append(threading.Thread(None, _keep_running, "page", arguments, daemon=True))
            threads[0].start()

        try:
            yield start
        finally:
            stop.set()
            for thread in threads:
                thread.join(RESTART_S)


def _check_certificate(web: WebSettings) -> None:
    if web.certificate is None:
        return
    import ssl  # It takes megabytes, which a service without HTTPS need not spend.

    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(web.certificate, password="")
    except OSError as error:
        raise InkwatchError(
            f"web.certificate {web.certificate}: it should be a PEM file that the service can read,"
            " with a certificate and its key, and no passphrase"
        ) from error


def _listen(web: WebSettings) -> socket.socket:
    family = socket.AF_INET6 if ":" in web.address[0] else socket.AF_INET
    try:
        return socket.create_server(web.address, family=family)
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise InkwatchError(f"web.listen {web.listen} cannot be used: {cause}") from error


def _url(web: WebSettings, listener: socket.socket) -> str:
    scheme, host = "https" if web.certificate else "http", web.listen.rpartition(":")[0]
    return f"{scheme}://{host}:{listener.getsockname()[1]}/"


def _keep_running(console: Console, listener: socket.socket, stop: threading.Event) -> None:
    while not stop.is_set():
        with suppress(EOFError, OSError), _page_process() as connection:
            send(connection, console.station)
            # Only now, or a page that is starting would hold the port after a crash of the service.
            if _wait_for_call(connection, stop):
                send_handle(connection, listener.fileno(), receive(connection))
                _answer(connection, Window(console), stop)
        if not stop.wait(RESTART_S):
            log.error("the page's process has ended; starting it again")


@contextmanager
def _page_process() -> Iterator[Connection]:
    ours, theirs = Pipe()
    with ours:
        with theirs:
            process = subprocess.Popen(
                # -P keeps a folder named edge in the working directory from being run instead.
                [sys.executable, "-P", "-m", "edge.web.server", str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                process_group=0,
            )
        try:
            with suppress(OSError):
                os.setpriority(os.PRIO_PGRP, process.pid, NICENESS)
                if sys.platform == "linux":  # A request that wakes it must not interrupt a part.
                    os.sched_setscheduler(process.pid, os.SCHED_BATCH, os.sched_param(0))
            yield ours
        finally:
            # Its worker goes with it. Whatever they write is replaced atomically.
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _wait_for_call(connection: Connection, stop: threading.Event) -> bool:
    while not stop.is_set():
        if connection.poll(LOOK_S):
            return True
    return False


def _answer(connection: Connection, window: Window, stop: threading.Event) -> None:
    while _wait_for_call(connection, stop):
        name, arguments = receive(connection)
        try:
            answer = getattr(window, name)(*arguments)
        except InkwatchError as error:
            answer = error
        except Exception:  # The page must not stay down for a bug in one answer.
            log.exception("the page's call of %s failed", name)
            answer = InkwatchError("the service failed to answer; see its log")
        send(connection, answer)
