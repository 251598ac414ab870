"""A stand-in for OpenCV's V4L2 capture, with the bad habits of real drivers."""

import time
from collections import deque

import cv2
import numpy as np

AUTOMATIC = {cv2.CAP_PROP_AUTO_EXPOSURE: 3, cv2.CAP_PROP_AUTO_WB: 1}


def webcam_table(folder):
    path = folder / "video0"
    path.touch()
    return {"source": "v4l2", "path": str(path), "exposure_us": 500, "white_balance_k": 5000}


class Webcam:
    def __init__(self):
        self.scene = 0  # The first pixel of a frame that is exposed now.
        self.is_frozen = self.is_stubborn = self.is_unplugged = False
        self.openings = 0
        self.values = {}
        self._buffers = deque()
        self._rng = np.random.default_rng(0)
        self._pixels = None

    def fill_buffers(self):
        self._buffers.extend(self._expose() for _ in range(4))

    def open(self, *_):
        self.openings += 1
        self.values = dict(AUTOMATIC)
        return True

    def set(self, key, value):
        if not self.is_stubborn:
            self.values[key] = value
        return True

    def get(self, key):
        return self.values.get(key, -1.0)

    def grab(self):
        stamp, pixels = self._buffers.popleft() if self._buffers else self._expose()
        self.values[cv2.CAP_PROP_POS_MSEC] = 1000 * stamp
        self._pixels = pixels
        return not self.is_unplugged

    def retrieve(self):
        return True, self._pixels

    def release(self):
        self._buffers.clear()

    def _expose(self):
        pixels = self._rng.integers(100, 200, (16, 16, 3), np.uint8)
        pixels[0, 0] = self.scene
        time.sleep(0.001)
        return time.monotonic(), self._pixels if self.is_frozen else pixels
