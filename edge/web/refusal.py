"""An error with an HTTP status of its own. Any other InkwatchError is a bad request."""

from http import HTTPStatus

from edge.errors import InkwatchError


class Refusal(InkwatchError):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status
