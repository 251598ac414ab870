"""A region's trend, as the coordinates of a small SVG chart."""

from dataclasses import dataclass
from datetime import tzinfo
from itertools import groupby

from edge.reports.scope import moment
from edge.reports.statistics import RegionStatistics

WIDTH, HEIGHT = 300, 80
TOP_OF_LIMIT = 2.0  # The scale ends here, so that one wild part does not flatten the rest.
DAY_S = 86_400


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

    seconds = count * step_s
    form = "%Y-%m-%d %H:%M" if seconds > DAY_S else "%H:%M" if seconds > 600 else "%H:%M:%S"
    ticks = [
        (WIDTH * share, moment(first * step_s + share * seconds, zone).strftime(form))
        for share in (0, 0.5, 1)
    ]
    off_scale = [x(number + 0.5) for number, step in steps.items() if step.highest > top]
    return Chart(mean, highest, off_scale, top, y(region.limit), ticks)
