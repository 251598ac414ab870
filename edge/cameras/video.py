"""A video file, played as a camera."""

import os
import time
from pathlib import Path

import cv2

from edge.cameras.camera import CameraError, Exposure
from edge.frames.frame import Encoding, Frame


class VideoCamera:
    """Its frames go by like parts: a trigger that is not inspected uses one too. It wraps."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._capture = cv2.VideoCapture()
        self._next = 0  # The sequence of the frame that the decoder gives next.

    def connect(self) -> None:
        self._rewind()
        if not self._capture.grab():
            raise CameraError(f"{self._path}: not a video that FFmpeg can read")
        self._rewind()

    def grab(self, sequence: int, encoding: Encoding) -> Exposure:
        at = time.monotonic()
        while self._next <= sequence:
            if self._capture.grab():
                self._next += 1
            else:
                self.connect()
        decoded, pixels = self._capture.retrieve()
        if not decoded:
            raise CameraError(f"{self._path}: the video is damaged")
        return Exposure(Frame(pixels, encoding), at)

    def check(self) -> None:
        if not os.path.isfile(self._path):  # noqa: PTH113 - Path.is_file raises for some errors.
            raise CameraError(f"{self._path}: no such video file")

    def close(self) -> None:
        self._capture.release()

    def _rewind(self) -> None:
        self.check()
        os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # Failures are reported once, by us.
        # An absolute path cannot be taken for a URL.
        self._capture.open(str(self._path.absolute()), cv2.CAP_FFMPEG)
