"""Turns plain functions into routes. Each says who may call it, so none is open by oversight."""

import base64
import json
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from http import HTTPStatus

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from edge.errors import InkwatchError
from edge.settings import SettingsT, parse_settings
from edge.web.describe import Json
from edge.web.guard import refusal_response
from edge.web.logins import Logins, Session
from edge.web.refusal import Refusal


class Access(Enum):
    ANYONE = auto()
    VIEW = auto()  # A login, unless the page is served to this machine alone.
    SET_UP = auto()  # A login that may change things, though this call does not.
    CHANGE = auto()


@dataclass(frozen=True)
class Call:
    request: Request
    content: bytes
    session: Session | None

    @property
    def who(self) -> str:
        assert self.session
        return self.session.name

    def body(self, kind: type[SettingsT]) -> SettingsT:
        try:
            values = json.loads(self.content.decode("utf-8"))
            json.dumps(values, ensure_ascii=False).encode("utf-8")  # JSON allows half a character.
        except (ValueError, RecursionError) as error:
            raise InkwatchError("the request is not JSON in UTF-8") from error
        return parse_settings(values, kind, "refused")

    def query(self, kind: type[SettingsT]) -> SettingsT:
        given = {key: value for key, value in self.request.query_params.items() if value}
        return parse_settings(given, kind, "refused")

    def path(self, kind: type[SettingsT]) -> SettingsT:
        return parse_settings(self.request.path_params, kind, "refused")


Handler = Callable[[Call], Json | Response]


def address_of(request: Request) -> str:
    return request.client.host if request.client else ""


def cookie_name(request: Request) -> str:
    """Browsers share cookies between ports, and one box may run two stations."""
    return f"inkwatch-{request.scope['server'][1]}"


class Api:
    def __init__(self, logins: Logins, is_local: bool) -> None:
        self.routes: list[Route] = []
        self._logins = logins
        self._is_local = is_local

    def add(self, method: str, path: str, access: Access, handler: Handler) -> None:
        async def endpoint(request: Request) -> Response:
            try:
                content = await request.body()
            except ClientDisconnect:
                return Response(status_code=HTTPStatus.BAD_REQUEST)
            return await run_in_threadpool(self._answer, request, content, access, handler)

        self.routes.append(Route(path, endpoint, methods=[method]))

    def _answer(self, request: Request, body: bytes, access: Access, handler: Handler) -> Response:
        try:
            session = self._session(request)
            self._admit(session, access)
            answer = handler(Call(request, body, session))
        except Refusal as refusal:
            return refusal_response(refusal)
        except InkwatchError as error:
            return refusal_response(Refusal(HTTPStatus.BAD_REQUEST, str(error)))
        return answer if isinstance(answer, Response) else JSONResponse(answer)

    def _admit(self, session: Session | None, access: Access) -> None:
        if access is Access.ANYONE or (access is Access.VIEW and self._is_local):
            return
        if session is None:
            raise Refusal(HTTPStatus.UNAUTHORIZED, "log in first")
        if access is not Access.VIEW:
            self._logins.allow_change(session, renew=access is Access.CHANGE)

    def _session(self, request: Request) -> Session | None:
        scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "basic":
            return self._logins.find(request.cookies.get(cookie_name(request), ""))
        try:
            name, _, password = base64.b64decode(credentials).decode("utf-8").partition(":")
        except ValueError as error:
            raise Refusal(HTTPStatus.UNAUTHORIZED, "the Authorization header is damaged") from error
        return self._logins.verify(name, password, address_of(request))
