"""The demo's label, and the parts that come down its line."""

from dataclasses import dataclass, field

import numpy as np

from edge.frames.frame import Frame
from edge.inspection.result import Triple
from edge.synthetic import faults
from edge.synthetic.artwork import INKS, draw_artwork
from edge.synthetic.press import print_artwork, rgb_palette
from edge.synthetic.scene import Pose, expose, place, vignette

FRAME_SIZE = (612, 512)
_SHEET_SIZE = (500, 400)
_BELT = np.full(3, 0.06)
_EXPOSURE = 0.8
_ARTWORK_SEED = 3

Sides = tuple[Triple, Triple]  # The light on the left and on the right of the frame, as RGB.
_LAMP, _WARM, _COOL = (1.0, 1.0, 1.0), (1.15, 0.95, 0.68), (0.8, 0.95, 1.18)
LIGHTS: dict[str, Sides] = {
    "the lamp": (_LAMP, _LAMP),
    "warm": (_WARM, _WARM),
    "cool": (_COOL, _COOL),
    "dim": ((0.62, 0.6, 0.56), (0.62, 0.6, 0.56)),
    "daylight from one side": (_LAMP, (1.05, 1.15, 1.3)),
}


@dataclass(frozen=True)
class Part:
    light: str
    fault: str | None = None
    inks: dict[str, float] = field(default_factory=dict)  # Film strengths other than 1.
    streak: bool = False  # The inks are wrong along a streak only.
    other_design: bool = False
    pictured: bool = False


STREAK = Part("dim", "a streak", {"cyan": 0.3, "magenta": 0.3, "yellow": 0.3}, streak=True)
PARTS = (
    Part("the lamp"),
    Part("warm", pictured=True),
    Part("cool"),
    Part("dim"),
    Part("daylight from one side"),
    Part("the lamp", "too much magenta", {"magenta": 1.35}),
    Part("cool", "too little cyan", {"cyan": 0.7}, pictured=True),
    STREAK,
    Part("warm", "another design", other_design=True),
    Part("warm"),
)
GOLDEN = Part("the lamp")


def photograph(part: Part, rng: np.random.Generator, light: Sides | None = None) -> Frame:
    seed = _ARTWORK_SEED + part.other_design
    artwork = draw_artwork(np.random.default_rng(seed), "label", _SHEET_SIZE)
    sheet = print_artwork(artwork, rgb_palette(np.array([part.inks.get(i, 1) for i in INKS])))
    if part.streak:
        where = faults.streak(_SHEET_SIZE, 0.4 * _SHEET_SIZE[0], 0.02 * FRAME_SIZE[0])
        sheet = faults.blend(print_artwork(artwork, rgb_palette()), sheet, where)
    scene = place(sheet, FRAME_SIZE, Pose() if part is GOLDEN else Pose.random(rng), _BELT)
    left, right = light or LIGHTS[part.light]
    lit = faults.blend(scene * left, scene * right, faults.ramp(FRAME_SIZE))
    return Frame.from_linear(expose(rng, _EXPOSURE * lit * vignette(FRAME_SIZE, 0.1)))
