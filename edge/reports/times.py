"""Spans of time as people type them. A time that could mean two moments is refused."""

import math
import re
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from edge.errors import InkwatchError
from edge.reports.scope import moment, stamp

YEARS = range(1971, 3000)  # Any other is a slip, and some systems cannot convert it.

_DAY = timedelta(days=1)
_DAYS_AGO = {"today": 0, "yesterday": 1}
_SECONDS = {"m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_LENGTH = re.compile(r"(\d+(?:\.\d+)?)\s*(m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)\s*")
_OFFSET = re.compile(r"(?:utc)?(?:(?P<sign>[+-])(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?)?")
_TIME = re.compile(
    r"(?:(?P<day>today|yesterday|\d{4}-\d\d?-\d\d?)(?:t|\s+|$))?"
    r"(?:(?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::(?P<second>\d\d))?|(?=\s*[ap]m))"
    r"\s*(?P<half>[ap]m)?\s*(?P<offset>z|utc|(?:utc)?[+-][\d:]+)?)?"
)
_EXAMPLES = '2026-03-02, "2026-03-02 06:00", 06:00, "yesterday 10pm" or 2026-03-02T06:00+01:00'


def parse_zone(text: str) -> tzinfo:
    """A name such as Europe/Berlin, or UTC with or without an offset."""
    words = text.strip().lower()
    if words and (offset := _OFFSET.fullmatch("utc" if words == "z" else words)):
        size = timedelta(hours=int(offset["hours"] or 0), minutes=int(offset["minutes"] or 0))
        return timezone(-size if offset["sign"] == "-" else size)
    advice = f"{text!r} is no time zone; give one such as Europe/Berlin, UTC or +01:00"
    if "/" not in text:  # The database has EST, but without the summer time that people mean.
        raise InkwatchError(advice)
    try:
        return ZoneInfo(text.strip())
    except (KeyError, OSError, ValueError) as error:
        raise InkwatchError(advice) from error


def parse_length(text: str) -> float:
    """The seconds in 8h, 90 min or 1d 12h."""
    words = text.strip().lower()
    seconds = sum(float(size) * _SECONDS[unit[0]] for size, unit in _terms(words))
    if not 0 < seconds <= 1000 * _SECONDS["w"]:
        raise InkwatchError(f"{text!r} is no length of time up to 1000 weeks, such as 8h or 30min")
    return seconds


def parse_span(
    start: str | None, end: str | None, now: float, zone: tzinfo | None
) -> tuple[float, float]:
    """Seconds since 1970, infinite for an end that is not given. No zone means this computer's.

    A day alone is taken whole. A clock time alone is the latest such, except that an end is the
    first after the start: 22:00 to 06:00 is the last night shift.
    """
    since, until = -math.inf, math.inf
    if start is not None:
        since = _parse(start, now, zone, is_end=False, after=None)
    if end is not None:
        until = _parse(end, now, zone, is_end=True, after=None if start is None else since)
    if since >= until:
        raise InkwatchError(
            f"the span must end after it starts, and {stamp(until, zone)} is not after "
            f"{stamp(since, zone)}"
        )
    return since, until


def _terms(words: str) -> list[tuple[str, str]]:
    terms = [_LENGTH.fullmatch(term) for term in re.split(r"(?<=[a-z])\s*(?=\d)", words)]
    return [(term[1], term[2]) for term in terms if term] if all(terms) else []


def _parse(text: str, now: float, zone: tzinfo | None, is_end: bool, after: float | None) -> float:
    words = text.strip().lower()
    if words == "now":
        return now
    if not (words and (typed := _TIME.fullmatch(words))):
        raise InkwatchError(f"{text!r} is no time; write it as {_EXAMPLES}")
    zone = parse_zone(typed["offset"]) if typed["offset"] else zone
    try:
        day = _day(typed["day"], moment(now, zone).date())
        if typed["hour"] is None:
            # Where the clocks change at midnight, this is still the day's first moment.
            return datetime.combine(day + _DAY * is_end, time(), zone).timestamp()
        wall = datetime.combine(day, time()) + _since_midnight(typed)
    except ValueError as error:
        raise InkwatchError(f"{text!r} is no time: {error}") from error
    if not typed["day"]:
        anchor = moment(now if after is None else after, zone).replace(tzinfo=None)
        latest = anchor - (anchor - wall) % _DAY
        wall = latest if after is None else latest + _DAY
    return _only_moment(wall, zone)


def _day(word: str | None, today: date) -> date:
    if word is None or word in _DAYS_AGO:
        return today - _DAY * _DAYS_AGO[word or "today"]
    year, month, day = map(int, word.split("-"))
    if year not in YEARS:
        raise ValueError(f"year must be in {YEARS[0]}..{YEARS[-1]}")
    return date(year, month, day)


def _since_midnight(typed: re.Match[str]) -> timedelta:
    hour, minute, second = (int(typed[name] or 0) for name in ("hour", "minute", "second"))
    if typed["half"]:
        if not 1 <= hour <= 12:
            raise ValueError("with am or pm, hour must be in 1..12")
        hour = hour % 12 + 12 * (typed["half"] == "pm")
    if (hour, minute, second) != (24, 0, 0):
        time(hour, minute, second)  # Raises ValueError, naming what is out of range.
    return timedelta(hours=hour, minutes=minute, seconds=second)


def _only_moment(wall: datetime, zone: tzinfo | None) -> float:
    first, second = (wall.replace(tzinfo=zone, fold=fold).timestamp() for fold in (0, 1))
    if first > second:
        raise InkwatchError(f"there is no {wall}, for the clocks went forward; give another time")
    if first < second:
        raise InkwatchError(
            f"{wall} occurs twice, for the clocks went back; "
            f'write "{stamp(first, zone)}" or "{stamp(second, zone)}"'
        )
    return first
