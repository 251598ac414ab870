"""A region's trend, as the coordinates of a small SVG chart."""

import math
from dataclasses import dataclass
from datetime import datetime, time, timedelta, tzinfo
from itertools import groupby

from edge.reports.scope import moment
from edge.reports.statistics import RegionStatistics

WIDTH, HEIGHT = 300, 80
TOP_OF_LIMIT = 2.0  # The scale ends here, so that one wild part does not flatten the rest.
DAY_S = 86_400
MAX_TICKS = 5
_ROUND_S = (1, 2, 5, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200)


@dataclass(frozen=True)
class Chart:
    mean: str  # SVG paths.
    highest: str
    off_scale: list[float]  # The x of each step whose highest value is above the top.
    top: float
    limit_y: float
    ticks: list[tuple[float, str]]


def trend_chart(region: RegionStatistics, zone: tzinfo | None) -> Chart:
    steps, step_s = region.trend.steps, region.trend.step_s
    first, count = min(steps), max(steps) - min(steps) + 1
    top = TOP_OF_LIMIT * region.limit

    def x(number: float) -> float:
        return round(WIDTH * (number - first) / count, 1)

    def y(value: float) -> float:
        return round(HEIGHT * (1 - min(value / top, 1)), 1)

    mean = highest = ""
    # A line breaks where no part was measured.
    for _, stretch in groupby(enumerate(sorted(steps)), lambda pair: pair[1] - pair[0]):
        numbers = [number for _, number in stretch]
        start, end = x(numbers[0]), x(numbers[-1] + 1)
        means = [(x(n + 0.5), y(steps[n].total / steps[n].count)) for n in numbers]
        points = [(start, means[0][1]), *means, (end, means[-1][1])]
        mean += "M" + " ".join(f"{across},{down}" for across, down in points)
        tops = "".join(f"V{y(steps[n].highest)}H{x(n + 1)}" for n in numbers)
        highest += f"M{start},{HEIGHT}{tops}V{HEIGHT}Z"

    ticks = time_ticks(first * step_s, count * step_s, zone)
    off_scale = [x(number + 0.5) for number, step in steps.items() if step.highest > top]
    return Chart(mean, highest, off_scale, top, y(region.limit), ticks)


def time_ticks(start: int, seconds: int, zone: tzinfo | None) -> list[tuple[float, str]]:
    """The x and the label of a few round times."""
    least = seconds / MAX_TICKS
    every = next((s for s in _ROUND_S if s >= least), math.ceil(least / DAY_S) * DAY_S)
    clock = "%H:%M:%S" if every < 60 else "%H:%M"
    interval = timedelta(seconds=every)
    begin, end = (moment(at, zone).replace(tzinfo=None) for at in (start, start + seconds))
    wall, ticks = begin + (datetime.min - begin) % interval, []
    while wall < end:
        at = wall.replace(tzinfo=zone).timestamp()
        label = f"{wall.day} {wall:%b}" if wall.time() == time.min else wall.strftime(clock)
        ticks.append((round(WIDTH * (at - start) / seconds, 1), label))
        wall += interval
    return ticks
