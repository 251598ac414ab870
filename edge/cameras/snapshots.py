"""Single frames from a station's camera, for commands that have no PLC to trigger them."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import count

import numpy as np

from edge.cameras.camera import CameraError, Stream
from edge.cameras.settings import CameraSettings
from edge.cameras.sources import make_camera, make_stream
from edge.frames.frame import Encoding, Frame, FrameError

SENSOR_WAITS = 240  # Of a quarter of a second, in all a minute: time to walk to the feeder.
_SAMPLED_SIDE = 512  # Pixels; enough for a percentile.


@contextmanager
def snapshots(settings: CameraSettings, on_sensor: bool) -> Iterator[Callable[[], Frame]]:
    """Gives a function that takes a new frame, or raises CameraError or FrameError."""
    if on_sensor:
        with closing(make_stream(settings)) as stream:
            stream.connect()
            yield lambda: _next_from_sensor(stream)
    else:
        with closing(make_camera(settings)) as camera:
            camera.connect()
            sequence = count()
            yield lambda: camera.grab(next(sequence), Encoding.SRGB).frame


def peak_level(frame: Frame) -> float:
    """The share of full scale that the brightest hundredth of the pixels reach, in any channel."""
    step = max(frame.size) // _SAMPLED_SIDE | 1  # Odd, so that it meets every colour of a mosaic.
    sample = np.atleast_3d(frame.pixels[::step, ::step]).max(axis=2)
    return float(np.percentile(sample, 99) / np.iinfo(sample.dtype).max)


def _next_from_sensor(stream: Stream) -> Frame:
    while stream.receive(0, Encoding.SRGB):
        pass
    for _ in range(SENSOR_WAITS):
        if arrival := stream.receive(0.25, Encoding.SRGB):
            if isinstance(arrival.frame, FrameError):
                raise arrival.frame
            return arrival.frame
    raise CameraError("the sensor has not fired for a minute; check its wiring, or use --now")
