"""Cameras: a sensor's three sensitivities, a fixed white balance and a colour matrix."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Array, Linear
from edge.colour.srgb import SRGB_TO_XYZ
from trainer.simulator.spectra import Spectrum, bell, chart, measured_sensor, rise, xyz_under_d50


@dataclass(frozen=True, eq=False)
class Camera:
    sensitivities: Array  # Bands x 3, with the white balance in them.
    matrix: Array  # From the sensor's RGB to the frame's; the identity in a raw camera.

    def sense(self, reflectances: Spectrum, lamp: Spectrum) -> Array:
        """The sensor's RGB, which is never negative, so that halftones can be mixed in it."""
        rgb: Array = (reflectances * lamp) @ self.sensitivities
        return rgb

    def develop(self, sensed: Linear) -> Linear:
        """The frame's linear RGB. A colour outside sRGB goes below 0, until it is encoded."""
        return cv2.transform(sensed, self.matrix)

    def light(self, lamp: Spectrum) -> Array:
        """The frame's RGB of a perfect white: the true answer for this lamp."""
        rgb: Array = self.matrix @ (lamp @ self.sensitivities)
        return rgb

    def with_gains(self, gains: Array) -> "Camera":
        """A camera whose frames are this one's times these gains."""
        return Camera(self.sensitivities, gains[:, None] * self.matrix)


def draw_camera(rng: np.random.Generator, balance: Spectrum, developed: bool) -> Camera:
    """A camera that sees a white under the lamp `balance` as (1, 1, 1): raw, or in sRGB."""
    sensitivities = _draw_sensor(rng)
    raw = Camera(sensitivities / (balance @ sensitivities), np.eye(3))
    return Camera(raw.sensitivities, _matrix_to_srgb(raw, balance)) if developed else raw


def _draw_sensor(rng: np.random.Generator) -> Array:
    """Dye filters that leak into each other's bands, blended with a measured sensor."""
    red = rise(rng.uniform(570, 590), rng.uniform(5, 10)) * bell(600, rng.uniform(40, 90))
    green = bell(rng.uniform(522, 548), rng.uniform(30, 44))
    blue = bell(rng.uniform(448, 472), rng.uniform(24, 36))
    passband = rise(rng.uniform(395, 420), 7) * rise(rng.uniform(640, 685), -9)
    filters = (np.column_stack([red, green, blue]) + rng.uniform(0, 0.05, 3)) * passband[:, None]
    sensor: Array = filters + (measured_sensor() - filters) * rng.random() ** 2
    return sensor


def _matrix_to_srgb(raw: Camera, lamp: Spectrum) -> Array:
    """The least-squares fit on a chart, among the matrices that keep white white."""
    seen = raw.sense(chart(), lamp)
    wanted = xyz_under_d50(chart()) @ np.linalg.inv(SRGB_TO_XYZ).T
    green = seen[:, 1:2]
    from_red, from_blue = np.linalg.lstsq(seen[:, ::2] - green, wanted - green)[0]
    return np.column_stack([from_red, 1 - from_red - from_blue, from_blue])
