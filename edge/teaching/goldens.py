"""Merging goldens that were taken in different positions and lights into one standard."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Array, Linear, Mask
from edge.calibration.record import Calibration, ChartShot
from edge.errors import InkwatchError
from edge.inspection.align import view_of
from edge.inspection.change import change_from_golden, gains_picture
from edge.inspection.geometry import pixels_at, thinned
from edge.inspection.lighting import Light
from edge.inspection.limits import Limits
from edge.inspection.measure import Measurer
from edge.inspection.result import Unmeasurable
from edge.inspection.standard import Standard, smooth
from edge.inspection.stray import level_slope, stray_axis, stray_share
from edge.light.model import LightModel
from edge.teaching.regions import fine_tones
from edge.teaching.residue import ResidueFit, Sighting

_ROUNDS = 2  # The lights and the residue each need the other. A third round gains nothing.
# Goldens are approved, so whatever colour the print shows of the light is believed.
UNBOUNDED = np.inf
_GROUP_PIXELS = 2000
_UNSEEN = np.full(3, np.nan)


@dataclass(frozen=True, eq=False)
class Golden:
    """At the working size. It waits on disk, so that memory does not grow with their number."""

    name: str
    path: Path

    @property
    def image(self) -> Linear:
        image: Linear = np.load(self.path)
        return image


@dataclass(frozen=True, eq=False)
class _Reading:
    """What is kept of a golden's measurement."""

    light: Light
    to_frame: Array
    leftover: Array  # For each group of pixels: the reading over the gains, minus the standard.
    gains: Array


def merge_goldens(
    first: Standard,
    goldens: Sequence[Golden],
    limits: Limits,
    model: LightModel,
    calibration: Calibration | None,
) -> tuple[Standard, ResidueFit]:
    """`first` is the standard that the first golden gives alone."""
    standard = first
    groups = _groups(first)
    shots = calibration.other_lights if calibration else ()
    chart = np.array(calibration.colours) if calibration else np.empty((0, 3))
    for _ in range(_ROUNDS if len(goldens) > 1 else 1):
        colours = _group_means(standard.smooth_golden, groups)
        measurer = Measurer(standard, limits, model)
        measured = _read_all(standard, measurer, groups, goldens)
        slopes = [level_slope(each.light.coefficients) for each in measured]
        axis = stray_axis(np.array(slopes + [shot.slope for shot in shots]))
        measured = [
            replace(each, light=replace(each.light, stray=stray_share(slope, axis)))
            for each, slope in zip(measured, slopes, strict=True)
        ]
        sightings = [_sighting(colours, each) for each in measured]
        charts = [_chart_sighting(chart, shot, axis) for shot in shots]
        fit = ResidueFit(standard.white, colours, sightings, chart, charts)
        residue = fit.residue(standard.golden)
        standard = replace(standard, residue=residue, crosstalk=fit.crosstalk(), stray_axis=axis)
        lights = [each.light.gains for each in measured] + [np.mean(s.gains, 0) for s in shots]
        golden = _mean_picture(standard, goldens, measured)
        standard = replace(standard, golden=golden, lights=np.array(lights))
    return standard, fit


def region_colours(standard: Standard) -> Array:
    """The first rows of the colours that the residue is fitted to."""
    return _group_means(standard.smooth_golden, _pixel_groups(standard.region_masks))


def _read_all(
    standard: Standard, measurer: Measurer, groups: Sequence[Array], goldens: Sequence[Golden]
) -> list[_Reading]:
    measured, failures = [], []
    for index, golden in enumerate(goldens):
        try:
            measured.append(_read(standard, measurer, groups, golden))
        except Unmeasurable as error:
            failures.append((index, str(error)))
    if failures:
        index, cause = failures[0]
        if index == 0:
            raise InkwatchError(f"{goldens[0].name} cannot be taught: {cause}")
        if len(failures) == len(goldens) - 1:
            raise disagreement(goldens, 0, f"compared with it, {cause}")
        raise disagreement(goldens, index, cause)
    return measured


def disagreement(goldens: Sequence[Golden], odd: int, cause: str) -> InkwatchError:
    if len(goldens) == 1:
        return InkwatchError(f"{goldens[0].name} cannot be taught: {cause}")
    if len(goldens) == 2:
        names = " and ".join(golden.name for golden in goldens)
        return InkwatchError(
            f"the goldens {names} disagree: {cause}. A third would show which is odd"
        )
    return InkwatchError(f"the goldens disagree, and {goldens[odd].name} is the odd one: {cause}")


def _groups(standard: Standard) -> list[Array]:
    """Pixel indices of each colour whose residue is measured. The regions come first."""
    lab = standard.lab(standard.smooth_golden).astype(np.float32)
    tones = fine_tones(lab, standard.labels)
    return _pixel_groups([*standard.region_masks, standard.background, *tones])


def _pixel_groups(masks: Sequence[Mask]) -> list[Array]:
    return [thinned(np.flatnonzero(mask), _GROUP_PIXELS) for mask in masks if mask.any()]


def _group_means(image: Linear, groups: Sequence[Array]) -> Array:
    """NaN for a group that has no pixel."""
    return np.array(
        [cv2.mean(pixels_at(image, g)[None])[:3] if len(g) else _UNSEEN for g in groups]
    )


def _read(
    standard: Standard, measurer: Measurer, groups: Sequence[Array], golden: Golden
) -> _Reading:
    seen = measurer.measure(golden.image, UNBOUNDED)
    usable = (seen.view.visible & ~seen.blown).ravel()
    shown = [group[usable[group]] for group in groups]
    gains = gains_picture(seen.light, standard.size)
    leftover = _group_means(smooth(seen.view.image) / gains - standard.smooth_golden, shown)
    return _Reading(seen.light, seen.view.to_frame, leftover, _group_means(gains, shown))


def _sighting(colours: Array, reading: _Reading) -> Sighting:
    seen = (colours + reading.leftover) * reading.gains
    return Sighting.of(colours, seen, reading.gains, reading.light.stray)


def _chart_sighting(chart: Array, shot: ChartShot, axis: Array) -> Sighting:
    stray = stray_share(np.array(shot.slope), axis)
    return Sighting.of(chart, np.array(shot.colours), np.array(shot.gains), stray)


def _mean_picture(
    standard: Standard, goldens: Sequence[Golden], readings: Sequence[_Reading]
) -> Linear:
    total, count = np.zeros_like(standard.golden), np.zeros(standard.size[::-1], np.float32)
    for golden, reading in zip(goldens, readings, strict=True):
        view = view_of(golden.image, ~standard.fixtures, reading.to_frame)
        change, _ = change_from_golden(standard, view, reading.light)
        total += change.true_picture(change.sensed)
        count += view.visible
    mean: Linear = (standard.golden + total / np.maximum(count, 1)[..., None]).clip(0, 1)
    return mean
