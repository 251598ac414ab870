"""An unplugged camera may go on giving its last frames. A live sensor never repeats its noise."""

import zlib
from collections import deque
from contextlib import suppress

import numpy as np

from edge.cameras.camera import Arrival, Camera, CameraError, Exposure, Stream
from edge.frames.frame import Encoding, Frame, FrameError

REMEMBERED = 32  # Frames; a driver may go round all its buffers, and V4L2 has at most this many.
SAMPLED_ROWS = 64  # Spread over the frame: enough noise to differ, in a fraction of a millisecond.


class _Repeats:
    def __init__(self) -> None:
        self._seen: deque[int] = deque(maxlen=REMEMBERED)

    def refuse(self, frame: Frame) -> None:
        rows = frame.pixels[:: max(1, len(frame.pixels) // SAMPLED_ROWS)]
        checksum = zlib.crc32(np.ascontiguousarray(rows).data)
        if checksum in self._seen:
            raise CameraError(
                "the camera repeats a frame bit for bit: it is frozen, or sees only black or white"
            )
        self._seen.append(checksum)


class LiveCamera:
    def __init__(self, camera: Camera) -> None:
        self._camera = camera
        self._repeats = _Repeats()

    def check(self) -> None:
        self._camera.check()

    def close(self) -> None:
        self._camera.close()

    def connect(self) -> None:
        self._camera.connect()
        # Two frames show that it lives, so that a fault does not clear while its cause stays.
        for _ in range(2):
            with suppress(FrameError):
                self.grab(0, Encoding.SRGB)

    def grab(self, sequence: int, encoding: Encoding) -> Exposure:
        exposure = self._camera.grab(sequence, encoding)
        self._repeats.refuse(exposure.frame)
        return exposure


class LiveStream:
    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._repeats = _Repeats()

    def connect(self) -> None:
        self._stream.connect()

    def check(self) -> None:
        self._stream.check()

    def close(self) -> None:
        self._stream.close()

    @property
    def transit_s(self) -> float:
        return self._stream.transit_s

    def receive(self, timeout: float, encoding: Encoding) -> Arrival | None:
        arrival = self._stream.receive(timeout, encoding)
        if arrival and isinstance(arrival.frame, Frame):
            self._repeats.refuse(arrival.frame)
        return arrival
