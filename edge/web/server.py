"""The page's process. `edge.web.host` starts it, and hands it the socket to listen on."""

import logging
import os
import signal
import socket
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle

from edge.errors import InkwatchError
from edge.service.station import Station
from edge.web.channel import receive, send
from edge.web.link import Link
from edge.web.watch import PERIOD_S, Watch

MAX_CONNECTIONS = 200  # A browser opens up to six. Past this, the answer is 503.

log = logging.getLogger(__name__)


def main(channel: int) -> None:
    # The worker imports this module too, and needs no server.
    import uvicorn
    from prometheus_client import disable_created_metrics

    from edge.web.app import make_app

    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s page: %(message)s")
    disable_created_metrics()  # type: ignore[no-untyped-call]
    connection = Connection(channel)
    try:
        station: Station = receive(connection)
        send(connection, os.getpid())
        listener = recv_handle(connection)
    except (EOFError, OSError):  # The service has gone already.
        return
    assert station.web
    link = Link(connection)
    watch = Watch(link)
    watch.refresh()
    threading.Thread(target=_follow, args=(link, watch), daemon=True).start()
    config = uvicorn.Config(
        make_app(station, station.web, link, watch),
        ssl_certfile=station.web.certificate,
        limit_concurrency=MAX_CONNECTIONS,
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        lifespan="off",
        ws="none",
    )
    uvicorn.Server(config).run([socket.socket(fileno=listener)])


def _follow(link: Link, watch: Watch) -> None:
    try:
        while not link.closes_within(PERIOD_S):
            with suppress(InkwatchError):  # Pages say that they have lost the box.
                watch.refresh()
    except Exception:
        log.exception("the service cannot be followed")
    # At once, so that the port is free for the next start, and with the worker.
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main(int(sys.argv[1]))
