"""The case of Zhou et al. (2019): plain dyed fabric under one camera, in a light booth."""

from collections.abc import Iterator
from itertools import cycle

import numpy as np

from edge.arrays import Array
from edge.frames.frame import Frame
from edge.synthetic.scene import expose, vignette
from trainer.simulator.cameras import draw_camera
from trainer.simulator.inks import draw_surface
from trainer.simulator.lamps import standard_lamp
from trainer.simulator.scenes import FRAME_SIZE

BOOTH_LAMPS = ("D65", "A", "D50", "D55")
CORNER_LOSS = 0.15


def fabric(rng: np.random.Generator) -> Iterator[tuple[Frame, Array]]:
    """One dye under each lamp in turn. The cloth is matt, and nothing else is in view."""
    camera = draw_camera(np.random.default_rng(0), standard_lamp("D65"), developed=True)
    reflectance, pitch, relief = draw_surface(rng), rng.uniform(5, 12), rng.uniform(0.05, 0.2)
    for name in cycle(BOOTH_LAMPS):
        lamp = standard_lamp(name)
        weft, warp = (
            np.sin(2 * np.pi * (np.arange(side) / pitch + rng.random())) for side in FRAME_SIZE
        )
        weave = 1 - relief * (1 + np.outer(warp, weft))
        colour = camera.sense(reflectance, lamp * rng.uniform(0.6, 0.9) / camera.light(lamp).max())
        cloth = (weave[..., None] * colour).astype(np.float32)
        sensed = expose(rng, cloth * vignette(FRAME_SIZE, CORNER_LOSS))
        yield Frame.from_linear(camera.develop(sensed)), camera.light(lamp)
