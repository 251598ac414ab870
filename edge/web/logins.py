"""Passwords and sessions. Sessions are held in memory, so a restart ends them."""

import logging
import math
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

from edge.web.accounts import Account, is_password, read_accounts
from edge.web.refusal import Refusal
from edge.web.throttle import Throttle

CHANGE_S = 900.0  # Without a change for this long, whoever is at the screen may be someone else.
MAX_SESSIONS = 200  # Far more screens than a line has; the one unused for longest ends first.

log = logging.getLogger(__name__)


@dataclass
class Session:
    name: str
    account: Account
    active_at: float


class Logins:
    def __init__(self, data_dir: Path, clock: Callable[[], float] = time.monotonic) -> None:
        self._data_dir = data_dir
        self._clock = clock
        self._sessions: dict[str, Session] = {}
        self._throttle = Throttle()
        self._guessing = threading.Lock()  # One at a time, or a burst would outrun the throttle.
        self._lock = threading.Lock()

    def has_accounts(self) -> bool:
        return bool(read_accounts(self._data_dir))

    def verify(self, name: str, password: str, address: str) -> Session:
        with self._guessing:
            if wait := math.ceil(self._throttle.wait_s(address, self._clock())):
                message = f"too many wrong passwords; wait {wait} s"
                raise Refusal(HTTPStatus.TOO_MANY_REQUESTS, message)
            account = read_accounts(self._data_dir).get(name)
            if not is_password(account, password) or account is None:
                self._throttle.fail(address, name, self._clock())
                log.warning("a wrong name or password from %s", address)
                raise Refusal(HTTPStatus.UNAUTHORIZED, "the name or the password is wrong")
            self._throttle.succeed(address, name)
            return Session(name, account, self._clock())

    def keep(self, session: Session) -> str:
        token = secrets.token_urlsafe()
        with self._lock:
            self._sessions[token] = session
            if len(self._sessions) > MAX_SESSIONS:
                del self._sessions[next(iter(self._sessions))]
        return token

    def find(self, token: str) -> Session | None:
        """A session ends when its user is removed or given another password."""
        with self._lock:
            session = self._sessions.pop(token, None)
            if session is None:
                return None
            self._sessions[token] = session
        is_valid = read_accounts(self._data_dir).get(session.name) == session.account
        return session if is_valid else None

    def end(self, token: str) -> None:
        with self._lock:
            self._sessions.pop(token, None)

    def allow_change(self, session: Session, renew: bool) -> None:
        if session.account.view_only:
            raise Refusal(HTTPStatus.FORBIDDEN, f"{session.name} may only view")
        if self._clock() - session.active_at > CHANGE_S:
            raise Refusal(HTTPStatus.UNAUTHORIZED, "log in again to make a change")
        if renew:
            session.active_at = self._clock()
