"""One frame of a sheet under a camera, and the light that is its label."""

from dataclasses import dataclass

import numpy as np

from edge.arrays import Array, Linear, Size
from edge.frames.frame import Frame
from edge.synthetic.faults import blend, ramp
from edge.synthetic.press import print_artwork
from edge.synthetic.scene import Pose, expose, place, vignette
from trainer.simulator.cameras import Camera
from trainer.simulator.inks import InkSet
from trainer.simulator.lamps import mix
from trainer.simulator.spectra import Spectrum


@dataclass(frozen=True, eq=False)
class View:
    """What stays the same from frame to frame."""

    camera: Camera
    size: Size
    belt: Spectrum | None = None  # Its reflectance. With none, the sheet fills the frame.
    corner_loss: float = 0.0


@dataclass(frozen=True, eq=False)
class Lighting:
    """A lamp and, if the light is uneven, what it has become at the far side of the frame."""

    lamp: Spectrum
    far_lamp: Spectrum | None = None
    direction: float = 0.0  # As for `ramp`.

    @property
    def mean(self) -> Spectrum:
        return self.lamp if self.far_lamp is None else mix(self.lamp, self.far_lamp, 0.5)


def photograph(
    rng: np.random.Generator,
    view: View,
    artwork: Array,
    inks: InkSet,
    lighting: Lighting,
    pose: Pose,
    exposure: float = 0.8,
) -> Frame:
    """An 8-bit, sRGB-encoded frame in which a perfect white's largest channel is `exposure`."""
    camera = view.camera
    level = exposure / camera.light(lighting.mean).max()

    def scene_under(lamp: Spectrum) -> Linear:
        sheet = print_artwork(artwork, inks.palette(camera, level * lamp))
        belt = None if view.belt is None else camera.sense(view.belt, level * lamp)
        return place(sheet, view.size, pose, belt)

    scene = scene_under(lighting.lamp)
    if lighting.far_lamp is not None:
        scene = blend(scene, scene_under(lighting.far_lamp), ramp(view.size, lighting.direction))
    sensed = expose(rng, scene * vignette(view.size, view.corner_loss))
    return Frame.from_linear(camera.develop(sensed))
