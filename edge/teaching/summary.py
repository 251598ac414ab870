"""Telling the user what a new job can and cannot see."""

from collections.abc import Iterator

import numpy as np

from edge.frames.frame import CLIPPED, Encoding
from edge.inspection.judge import Judge
from edge.inspection.patches import ReferencePatches
from edge.jobs.job import Job
from edge.teaching import trial
from edge.teaching.teach import NewJob
from edge.teaching.trial import Trial

AT_ZERO = 5e-4  # Of full scale: under 2 of 255 in sRGB.
_CHANNELS = ("red", "green", "blue")


def summarise(new: NewJob) -> list[str]:
    job = new.job
    doubts = [
        f"CANNOT vouch for {name}: {cause}. Its light may explain that; check the sample."
        for name, cause in new.doubted_goldens.items()
    ]
    return [*_regions(job), _light_source(job), *_colour_scale(job), *doubts, *_trial(new.judge)]


def _regions(job: Job) -> Iterator[str]:
    standard, limits = job.standard, job.limits
    whole = (standard.product | standard.fixtures).all()
    extent = "fills the frame" if whole else f"covers {standard.product.mean():.0%} of the frame"
    yield f"The product {extent}. Its regions, with their limits:"
    width = max(len(region.name) for region in limits.region)
    for label, region in enumerate(limits.region, 1):
        colours = standard.smooth_golden[standard.labels == label]
        share = len(colours) / standard.product.sum()
        limit = limits.region_tolerances[label - 1]
        line = f"  {label:2} {region.name:{width}} {share:6.1%}  {limit:g}"
        for ends, state in (
            (colours >= CLIPPED, "clipped at the top"),
            (colours <= AT_ZERO, "at 0"),
        ):
            if channels := [_CHANNELS[c] for c in np.flatnonzero(ends.mean(axis=0) > 0.5)]:
                line += f"  ({', '.join(channels)} {state}: a change beyond that is not seen)"
        yield line


def _light_source(job: Job) -> str:
    standard = job.standard
    if standard.fixed_light:
        return "The light is not corrected: any change in it counts against the part."
    if len(standard.patch_boxes):
        return "The reference patches have the last word on the light."
    if standard.background.any():
        return "The light is inferred from the print, and checked against the background."
    return "The light is inferred from the print alone, so colour is relative to the substrate."


def _colour_scale(job: Job) -> Iterator[str]:
    if job.calibration is None and job.standard.encoding is Encoding.LINEAR:
        yield "Without --calibration, differences in raw camera colours usually read too small."


def _trial(judge: Judge) -> Iterator[str]:
    standard, tried = judge.standard, Trial(judge)
    yield "Tried on parts simulated from the golden:"
    if not standard.fixed_light:
        lights = tried.lights_not_passed()
        yield (
            f"  CANNOT pass a good part in a light that is {' or '.join(lights)}"
            if lights
            else f"  passes good parts in a light that is {', '.join(trial.LIGHTS)}"
        )
    missed, size = tried.colours_missed(), f"{trial.COLOUR_FAULT:g} times its limit"
    if len(missed) < standard.region_count:
        which = "any other region" if missed else "any region"
        yield f"  sees {which} off by {size}"
    for name, directions in missed.items():
        yield f"  CANNOT see {name} {' or '.join(directions)} by {size}"
    unseen = tried.spots_missed()
    yield (
        f"  {f'CANNOT see {unseen} of' if unseen else 'sees all'} {trial.SPOTS_TRIED} streaks and"
        f" blots, {trial.SPOT_WIDTH:.1%} of the frame wide and {trial.SPOT_DELTA_E:g} dE00 strong"
    )
    yield (
        "  CANNOT see a tint over the whole product: add a --reference patch"
        if tried.misses_tint()
        else "  sees a tint over the whole product"
    )
    spanned = len(ReferencePatches(standard).spanned_directions) > 0
    advice = "" if spanned else ": add a --reference patch on each side"
    yield (
        f"  CANNOT tell a colour that fades to one side from uneven light{advice}"
        if tried.misses_fade()
        else "  sees a colour that fades to one side"
    )
