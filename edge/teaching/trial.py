"""Trying a new job on parts simulated from its own golden."""

import cv2
import numpy as np

from edge.arrays import Array, Linear, Mask
from edge.inspection.geometry import grown, positions, shrunk
from edge.inspection.judge import Judge
from edge.light.residue import under_light
from edge.synthetic import faults
from edge.synthetic.recolour import DIRECTIONS, recoloured
from edge.synthetic.scene import Pose, place

COLOUR_FAULT = 1.5  # Tolerances.
FADE_FAULT = 2.0  # Tolerances, at the far side.
SPOT_WIDTH = 0.015  # Of the frame.
SPOT_DELTA_E = 8.0
SPOTS_TRIED = 12
LIGHTS = {
    "warmer": (1.08, 0.95, 0.78),
    "cooler": (0.85, 0.95, 1.06),
    "dimmer": (0.7, 0.7, 0.7),
    "10% brighter": (1.1, 1.1, 1.1),
}
_TRIED_DIRECTIONS = ("darker", "lighter", "redder", "yellower")


class Trial:
    """Each method returns what the job got wrong."""

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._standard = judge.standard
        self._golden = judge.standard.golden
        self._rng = np.random.default_rng(0)

    def lights_not_passed(self) -> list[str]:
        residue = self._standard.residue
        return [
            name
            for name, gains in LIGHTS.items()
            if not self._passes(under_light(self._golden, residue, np.array(gains, np.float32)))
        ]

    def colours_missed(self) -> dict[str, list[str]]:
        """For each region, the directions in which a fault passed."""
        limits = self._judge.limits
        missed = {}
        for label, region in enumerate(limits.region, 1):
            area = self._standard.labels == label
            size = COLOUR_FAULT * limits.region_tolerances[label - 1]
            weight = grown(area, 1).astype(np.float32)
            if directions := [
                direction
                for direction in _TRIED_DIRECTIONS
                if self._passes(self._with_fault(area, weight, direction, size))
            ]:
                missed[region.name] = directions
        return missed

    def spots_missed(self) -> int:
        """Of SPOTS_TRIED blots and streaks."""
        size, judged = self._standard.size, self._judge.measurer.judged
        width = SPOT_WIDTH * size[0]
        room = shrunk(judged, int(width) + 2)
        places = self._rng.choice(np.flatnonzero(room if room.any() else judged), SPOTS_TRIED)
        missed = 0
        for index, (x, y) in enumerate(positions(places, size)):
            weight = (
                faults.blot(size, (x, y), width) if index % 3 else faults.streak(size, x, width)
            )
            area = (weight > 0) & judged
            direction = list(DIRECTIONS)[index % len(DIRECTIONS)]
            part = self._golden.copy()
            fault = recoloured(part[area], direction, SPOT_DELTA_E, self._standard.to_xyz)
            part[area] += (fault - part[area]) * weight[area, None]
            missed += self._passes(part)
        return missed

    def misses_tint(self) -> bool:
        """A yellowing of all the product, sized on its lightest region."""
        lightest = max(self._standard.region_masks, key=lambda area: self._golden[area].mean())
        size = COLOUR_FAULT * self._judge.limits.tolerance
        weight = self._standard.product.astype(np.float32)
        return self._passes(self._with_fault(lightest, weight, "yellower", size))

    def misses_fade(self) -> bool:
        """The largest region, growing lighter towards each side in turn."""
        labels = self._standard.labels
        label = int(np.bincount(labels.ravel())[1:].argmax()) + 1
        area = labels == label
        size = FADE_FAULT * self._judge.limits.region_tolerances[label - 1]
        for turn in (0, np.pi):
            ramp = faults.ramp(self._standard.size, turn)
            weight = (ramp - ramp[area].min()) / max(np.ptp(ramp[area]), 1e-6) * grown(area, 1)
            if self._passes(self._with_fault(area, weight, "lighter", size)):
                return True
        return False

    def _with_fault(self, area: Mask, weight: Array, direction: str, delta_e: float) -> Linear:
        """The golden through the filter that moves the area's mean colour as asked."""
        colour = np.array(cv2.mean(self._golden, area.view(np.uint8))[:3])
        formula = self._judge.limits.formula
        moved = recoloured(colour, direction, delta_e, self._standard.to_xyz, formula)
        floor = 1e-3  # So that a channel at 0 can change too.
        factors = (moved + floor) / (colour + floor)
        filtered = cv2.transform(
            self._golden, np.column_stack([np.diag(factors), floor * (factors - 1)])
        )
        return faults.blend(self._golden, filtered, weight)

    def _passes(self, scene: Linear) -> bool:
        standard = self._standard
        frame = scene
        if standard.aligns:
            frame = place(scene, standard.size, Pose.random(self._rng, shift=0.01, turn=0.5))
            frame[standard.fixtures] = scene[standard.fixtures]
        return self._judge.judge(frame.clip(0, 1))[0].reason is None
