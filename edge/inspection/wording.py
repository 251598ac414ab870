"""Colours and their changes in an operator's words."""

import numpy as np

from edge.arrays import Array
from edge.colour.difference import Difference

# The CIELAB hue angle, in degrees, at which each name ends.
_HUES = (
    (12, "magenta"),
    (45, "red"),
    (72, "orange"),
    (108, "yellow"),
    (180, "green"),
    (245, "cyan"),
    (305, "blue"),
    (335, "purple"),
    (360, "magenta"),
)
_NEUTRAL_CHROMA = 9.0  # Below this a colour has no hue worth naming.
_WORTH_SAYING = 0.4  # Share of the largest part of a difference.


def colour_name(lab: Array) -> str:
    lightness, a, b = lab
    if np.hypot(a, b) < _NEUTRAL_CHROMA:
        return "white" if lightness > 85 else "black" if lightness < 25 else "grey"
    angle = np.degrees(np.arctan2(b, a)) % 360
    hue = next(name for end, name in _HUES if angle <= end)
    if hue in ("orange", "yellow") and lightness < 50:
        return "brown"
    if hue in ("red", "magenta") and lightness > 65:
        return "pink"
    if lightness < 36:
        return f"dark {hue}"
    return f"pale {hue}" if lightness > 65 and np.hypot(a, b) < 22 else hue


def describe_change(golden: Array, part: Array, difference: Difference) -> str:
    """For example 'darker by 2.4, duller by 1.1', with the largest part first."""
    _, lightness, chroma, hue = (float(value) for value in difference)
    parts = [(abs(lightness), "lighter" if lightness > 0 else "darker")]
    step = part[1:] - golden[1:]
    if np.hypot(*golden[1:]) < _NEUTRAL_CHROMA:
        parts.append((float(np.hypot(chroma, hue)), _direction(*step)))
    else:
        parts.append((abs(chroma), "more saturated" if chroma > 0 else "duller"))
        parts.append((abs(hue), _direction(-golden[2] * hue, golden[1] * hue)))
    parts.sort(reverse=True)
    said = [(size, word) for size, word in parts if size >= _WORTH_SAYING * parts[0][0]]
    return ", ".join(f"{word} by {size:.1f}" for size, word in said)


def describe_place(position: Array, size: tuple[int, int]) -> str:
    column, row = np.clip(3 * position // size, 0, 2).astype(int)
    words = ("top", "", "bottom")[row], ("left", "", "right")[column]
    return " ".join(filter(None, words)) or "middle"


def _direction(a: float, b: float) -> str:
    if abs(a) > abs(b):
        return "redder" if a > 0 else "greener"
    return "yellower" if b > 0 else "bluer"
