"""The page's end of the channel: the methods of `Window`, from any thread."""

import select
import threading
from http import HTTPStatus
from multiprocessing.connection import Connection
from typing import Any, cast

from edge.cameras.camera import Exposure
from edge.errors import InkwatchError
from edge.web.channel import receive, send
from edge.web.refusal import Refusal
from edge.web.window import News

PATIENCE_S = 2.0  # For an earlier call to end; each takes milliseconds.


class ServiceLost(Refusal):
    def __init__(self) -> None:
        super().__init__(HTTPStatus.SERVICE_UNAVAILABLE, "the service does not answer")


class Link:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._lock = threading.Lock()

    def closes_within(self, seconds: float) -> bool:
        hang_up = select.poll()
        hang_up.register(self._connection, select.POLLHUP)
        return bool(hang_up.poll(1000 * seconds))

    def news(self) -> News:
        return cast(News, self._call("news"))

    def look(self, after: float) -> Exposure | None:
        return cast(Exposure | None, self._call("look", after))

    def note(self, kind: str, message: str, code: int, who: str) -> None:
        self._call("note", kind, message, code, who)

    def request_job(self, job: int, who: str) -> None:
        self._call("request_job", job, who)

    def _call(self, name: str, *arguments: object) -> Any:
        if not self._lock.acquire(timeout=PATIENCE_S):
            raise ServiceLost
        try:
            send(self._connection, (name, arguments))
            answer = receive(self._connection)
        except (EOFError, OSError) as error:
            raise ServiceLost from error
        finally:
            self._lock.release()
        if isinstance(answer, InkwatchError):
            raise answer
        return answer
