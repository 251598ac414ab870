"""What the shipped models are to expect: how often each design, light and fault occurs.

The shares here are assumptions about lines and photographs, not measurements of them.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from edge.arrays import Array, Size
from edge.frames.frame import Frame, size_of
from edge.synthetic.artwork import BLACK, INKS, Style, draw_artwork
from edge.synthetic.faults import blend, blot, streak
from edge.synthetic.scene import Pose
from trainer.simulator.cameras import Camera, draw_camera
from trainer.simulator.inks import InkSet, draw_inks, draw_pigments, draw_surface
from trainer.simulator.lamps import draw_lamp, mix, standard_lamp, warm
from trainer.simulator.shots import Lighting, View, photograph
from trainer.simulator.spectra import Spectrum

FRAME_SIZE = (152, 114)  # Twice the size at which features are taken.
# A light's weakest channel over its strongest. Illuminant A in sRGB has 0.13; far below that, a
# channel holds little but noise.
MIN_CHANNEL_RATIO = 0.05

# Endless frames of one design, each with the RGB of its light.
Scene = Callable[[np.random.Generator], Iterator[tuple[Frame, Array]]]


def station(rng: np.random.Generator) -> Iterator[tuple[Frame, Array]]:
    """Good and faulty parts under one camera, while the light drifts or is replaced."""
    own_lamp = draw_lamp(rng)
    balance = own_lamp if rng.random() < 0.6 else standard_lamp("D65")
    camera = draw_camera(rng, balance, developed=rng.random() < 0.5)
    style = _draw_style(rng, label=0.45, bleed=0.35, picture=0.2)
    on_belt = rng.random() < (0.3 if style == "picture" else 0.85)
    belt = rng.uniform(0.02, 0.08) * draw_surface(rng) ** 0.2 if on_belt else None
    view = View(camera, FRAME_SIZE, belt, rng.uniform(0, 0.3))
    artwork = draw_artwork(rng, style, _sheet_size(rng, 0.65, 0.92) if on_belt else FRAME_SIZE)
    inks = draw_pigments(rng) if style == "picture" and rng.random() < 0.5 else draw_inks(rng)
    if rng.random() < 0.2:
        yield from _under_gains(rng, view, artwork, inks, Lighting(balance))
    # Inspection aligns a frame to its golden; `correct --golden` does not.
    shift, turn = (0.001, 0.1) if rng.random() < 0.8 else (0.025, 1.5)
    while True:
        lighting = _draw_lighting(rng, _drift(rng, own_lamp), uneven=0.25, most=0.15)
        if _can_see(camera, lighting):
            part = _with_marks(rng, artwork), _with_ink_faults(rng, inks)
            pose, exposure = Pose.random(rng, shift, turn), rng.uniform(0.4, 0.9)
            frame = photograph(rng, view, *part, lighting, pose, exposure)
            yield frame, camera.light(lighting.mean)


def _under_gains(
    rng: np.random.Generator, view: View, artwork: Array, inks: InkSet, lighting: Lighting
) -> Iterator[tuple[Frame, Array]]:
    """One part times gains of any hue, which lamps alone would not give: they vary in warmth."""
    while True:
        camera = view.camera.with_gains(np.exp(rng.uniform(-1, 1, 3) * rng.random()))
        frame = photograph(rng, replace(view, camera=camera), artwork, inks, lighting, Pose())
        yield frame, camera.light(lighting.mean)


def snapshots(rng: np.random.Generator) -> Iterator[tuple[Frame, Array]]:
    """Prints and coloured things on any ground, by cameras with a right or wrong white balance."""
    style = _draw_style(rng, label=0.5, bleed=0.1, picture=0.4)
    on_ground = rng.random() < 0.65
    artwork = draw_artwork(rng, style, _sheet_size(rng, 0.35, 0.9) if on_ground else FRAME_SIZE)
    while True:
        inks = draw_pigments(rng) if rng.random() < 0.55 else draw_inks(rng)
        lamp = warm(mix(draw_lamp(rng), draw_lamp(rng), rng.random() ** 3), rng.normal(10, 45))
        camera = _snapshot_camera(rng, lamp)
        lighting = _draw_lighting(rng, lamp, uneven=0.5, most=0.5)
        if _can_see(camera, lighting):
            ground = draw_surface(rng) * rng.uniform(0.1, 1) if on_ground else None
            view = View(camera, FRAME_SIZE, ground, rng.uniform(0, 0.5))
            pose, exposure = Pose.random(rng, 0.1, 20), rng.uniform(0.4, 1.25)
            frame = photograph(
                rng, view, _with_whites(rng, artwork), inks, lighting, pose, exposure
            )
            yield frame, camera.light(lighting.mean)


def _snapshot_camera(rng: np.random.Generator, lamp: Spectrum) -> Camera:
    if rng.random() < 0.15:  # Raw and unbalanced, so green is the strongest channel.
        camera = draw_camera(rng, standard_lamp("D55"), developed=False)
        return camera.with_gains(rng.uniform((0.4, 1, 0.5), (1, 1, 1)))
    if rng.random() < 0.25:  # Automatic white balance that worked.
        return draw_camera(rng, warm(lamp, rng.normal(0, 8)), developed=True)
    preset = standard_lamp(str(rng.choice(["D65", "D55", "D50", "LED-B3"])))
    return draw_camera(rng, preset, developed=True).with_gains(np.exp(rng.normal(0, 0.1, 3)))


def _draw_style(rng: np.random.Generator, label: float, bleed: float, picture: float) -> Style:
    styles: tuple[Style, ...] = ("label", "bleed", "picture")
    return styles[rng.choice(len(styles), p=[label, bleed, picture])]


def _sheet_size(rng: np.random.Generator, least: float, most: float) -> Size:
    width, height = rng.uniform(least, most, 2) * FRAME_SIZE
    return int(width), int(height)


def _drift(rng: np.random.Generator, lamp: Spectrum) -> Spectrum:
    """The lamp nearly as it was, or with stray light in it, or another lamp altogether."""
    share = rng.choice([0, rng.random() ** 2, 1], p=[0.35, 0.4, 0.25])
    return mix(warm(lamp, rng.laplace(0, 6)), draw_lamp(rng), share)


def _draw_lighting(
    rng: np.random.Generator, lamp: Spectrum, uneven: float, most: float
) -> Lighting:
    """With a chance of `uneven`, up to `most` of the light is lost towards one side."""
    if rng.random() >= uneven:
        return Lighting(lamp)
    far_lamp = mix(lamp, draw_lamp(rng), rng.uniform(0, 0.2)) * (1 - rng.uniform(0, most))
    return Lighting(lamp, far_lamp, rng.uniform(0, 2 * np.pi))


def _can_see(camera: Camera, lighting: Lighting) -> bool:
    light = camera.light(lighting.mean)
    return bool(light.min() >= MIN_CHANNEL_RATIO * light.max())


def _with_ink_faults(rng: np.random.Generator, inks: InkSet) -> InkSet:
    """The press's usual wander, and in four parts of ten, one or two inks that are clearly off."""
    strengths = rng.normal(1, 0.01, len(INKS))
    for ink in rng.choice(len(INKS), rng.choice(3, p=[0.6, 0.27, 0.13]), replace=False):
        if rng.random() < 0.2:
            inks = inks.contaminated(ink, int(rng.integers(BLACK)), rng.uniform(0.03, 0.15))
        else:
            strengths[ink] = inks.strength_for(ink, rng.uniform(2, 6), thicker=rng.random() < 0.5)
    return inks.at_strengths(strengths)


def _with_marks(rng: np.random.Generator, artwork: Array) -> Array:
    """In one part of ten, a streak or a blot where one ink is missing or flooded."""
    if rng.random() >= 0.1:
        return artwork
    size = size_of(artwork)
    x, y = rng.random(2) * size
    width = rng.uniform(0.01, 0.05) * size[0]
    mark = streak(size, x, width) if rng.random() < 0.5 else blot(size, (x, y), 3 * width)
    spoilt = artwork.copy()
    spoilt[..., rng.integers(len(INKS))] = rng.integers(2)
    return blend(artwork, spoilt, mark * rng.uniform(0.3, 1))


def _with_whites(rng: np.random.Generator, artwork: Array) -> Array:
    """Most photographs have something pale or shiny in them: here, spots without ink."""
    size = size_of(artwork)
    for _ in range(rng.integers(4)):
        x, y = rng.random(2) * size
        spot = blot(size, (x, y), rng.uniform(0.03, 0.25) * size[0])
        artwork = blend(artwork, np.zeros_like(artwork), spot * min(1, rng.uniform(0.7, 1.3)))
    return artwork
