"""Logging in and out."""

from pydantic import Field
from starlette.responses import JSONResponse, Response

from edge.settings import Settings
from edge.web.accounts import MAX_NAME
from edge.web.api import Access, Api, Call, address_of, cookie_name
from edge.web.describe import Json
from edge.web.logins import Logins


class Credentials(Settings):
    name: str = Field(max_length=MAX_NAME)
    password: str


class SessionRoutes:
    def __init__(self, api: Api, logins: Logins) -> None:
        self._logins = logins
        api.add("GET", "/api/session", Access.ANYONE, self._show)
        api.add("POST", "/api/session", Access.ANYONE, self._log_in)
        api.add("DELETE", "/api/session", Access.ANYONE, self._log_out)

    def _show(self, call: Call) -> Json:
        return {"user": call.session and call.who, "has_accounts": self._logins.has_accounts()}

    def _log_in(self, call: Call) -> Response:
        given, request = call.body(Credentials), call.request
        session = self._logins.verify(given.name, given.password, address_of(request))
        response = self._log_out(call)
        response.set_cookie(
            cookie_name(request),
            self._logins.keep(session),
            httponly=True,
            samesite="strict",
            secure=request.headers.get("origin", request.url.scheme).startswith("https"),
        )
        return response

    def _log_out(self, call: Call) -> Response:
        self._logins.end(call.request.cookies.get(cookie_name(call.request), ""))
        return JSONResponse({})
