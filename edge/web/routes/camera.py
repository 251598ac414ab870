"""Aiming the camera, and capturing goldens."""

from starlette.responses import Response

from edge.frames.files import MAX_FILE_BYTES
from edge.settings import Settings
from edge.storage import read_file
from edge.web.api import Access, Api, Call
from edge.web.describe import Json
from edge.web.goldens import Goldens, size_of_golden
from edge.web.viewfinder import Viewfinder


class Capture(Settings):
    frame: str


class GoldenPath(Settings):
    name: str


class CameraRoutes:
    def __init__(self, api: Api, viewfinder: Viewfinder, goldens: Goldens) -> None:
        self._viewfinder = viewfinder
        self._goldens = goldens
        api.add("GET", "/api/camera", Access.SET_UP, lambda _: {"view": viewfinder.view()})
        api.add("GET", "/api/goldens", Access.SET_UP, self._list)
        api.add("POST", "/api/goldens", Access.CHANGE, self._capture)
        api.add("GET", "/api/goldens/{name}", Access.VIEW, self._preview)
        api.add("DELETE", "/api/goldens/{name}", Access.CHANGE, self._remove)

    def _list(self, _: Call) -> Json:
        return {"goldens": [{"name": n, "size": size_of_golden(n)} for n in self._goldens.names()]}

    def _capture(self, call: Call) -> Json:
        self._goldens.add(self._viewfinder.frame(call.body(Capture).frame))
        return self._list(call)

    def _preview(self, call: Call) -> Response:
        path = self._goldens.preview(call.path(GoldenPath).name)
        return Response(read_file(path, MAX_FILE_BYTES), media_type="image/jpeg")

    def _remove(self, call: Call) -> Json:
        self._goldens.remove(call.path(GoldenPath).name)
        return self._list(call)
