"""From the station file's settings to a camera, which is not yet connected."""

from edge.cameras.camera import Camera, Stream
from edge.cameras.folder import FolderCamera
from edge.cameras.frozen import LiveCamera, LiveStream
from edge.cameras.genicam import SOFTWARE, GenicamCamera
from edge.cameras.paced import PacedStream
from edge.cameras.settings import CameraSettings
from edge.cameras.v4l2 import V4l2Camera
from edge.cameras.video import VideoCamera


def make_camera(settings: CameraSettings) -> Camera:
    match settings.source:
        case "folder":
            return FolderCamera(settings.location)
        case "video":
            return VideoCamera(settings.location)
        case "v4l2":
            return LiveCamera(V4l2Camera(settings))
        case "genicam":
            return LiveCamera(GenicamCamera(settings, SOFTWARE))


def make_stream(settings: CameraSettings) -> Stream:
    if settings.source == "genicam":
        return LiveStream(GenicamCamera(settings, settings.trigger_input))
    return PacedStream(make_camera(settings), settings.frame_rate, settings.is_live)
