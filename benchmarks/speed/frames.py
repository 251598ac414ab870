"""Simulated frames at a camera's full size."""

from dataclasses import replace

import cv2
import numpy as np

from edge.arrays import Size
from edge.frames.frame import Frame

FIVE_MEGAPIXELS = (2448, 2048)
NOISE = 0.006  # Of full scale: 1.5 codes of 255. It decides how long a PNG takes to decode.


def enlarged(frame: Frame, size: Size) -> Frame:
    """Rendering at full size takes seconds, and gives the inspection no more work."""
    return replace(frame, pixels=cv2.resize(frame.pixels, size))


def noisy(frame: Frame) -> Frame:
    """With the pixel noise that enlarging has smoothed away."""
    noise = np.empty(frame.pixels.shape, np.int16)
    cv2.randn(noise.reshape(len(noise), -1), 0, NOISE * np.iinfo(frame.pixels.dtype).max)
    depth = cv2.CV_8U if frame.pixels.dtype == np.uint8 else cv2.CV_16U
    return replace(frame, pixels=cv2.add(frame.pixels, noise, dtype=depth))


def deepened(frame: Frame) -> Frame:
    return replace(frame, pixels=frame.pixels * np.uint16(257))
