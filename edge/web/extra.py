"""The plain install has no web server."""

from importlib.util import find_spec

from edge.errors import InkwatchError

_MODULES = ("anyio", "argon2", "prometheus_client", "starlette", "uvicorn")


def require_web_extra() -> None:
    if not all(map(find_spec, _MODULES)):
        raise InkwatchError(
            "the operator's page needs the web extra; in the checkout, run: pip install '.[web]'"
        )
