import math
import time
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.errors import InkwatchError
from edge.reports.scope import stamp
from edge.reports.times import parse_length, parse_span, parse_zone

BERLIN = ZoneInfo("Europe/Berlin")


def utc(text):
    return datetime.fromisoformat(f"2026-{text}Z").timestamp()


NOW = utc("03-29T08:30")  # Berlin's clocks went forward that morning.


@pytest.fixture(params=["named", "local"])
def berlin(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "Europe/Berlin" if request.param == "local" else "Asia/Tokyo")
        time.tzset()
        yield None if request.param == "local" else BERLIN
    time.tzset()


@pytest.mark.parametrize(
    ("start", "end", "since", "until"),
    [
        ("22:00", "06:00", "03-28T21:00", "03-29T04:00"),
        ("6am", "2 PM", "03-29T04:00", "03-29T12:00"),
        ("06:00", "06:00", "03-29T04:00", "03-30T04:00"),
        ("Yesterday 12am", "yesterday 12:30pm", "03-27T23:00", "03-28T11:30"),
        ("today", "today", "03-28T23:00", "03-29T22:00"),
        ("2026-3-1", "2026-03-02", "02-28T23:00", "03-02T23:00"),
        ("2026-03-02 14:00", "24:00", "03-02T13:00", "03-02T23:00"),
        ("2026-03-02T06:00:30Z", "now", "03-02T06:00:30", "03-29T08:30"),
        ("2026-10-25 02:30 +02:00", "2026-10-25 02:30+0100", "10-25T00:30", "10-25T01:30"),
        ("2026-03-02 6:00 UTC-5", "2026-03-02 20:00+05:30", "03-02T11:00", "03-02T14:30"),
    ],
)
def test_spans_are_read_as_they_are_meant(berlin, start, end, since, until):
    assert parse_span(start, end, NOW, berlin) == (utc(since), utc(until))


@pytest.mark.parametrize(
    ("start", "end", "cause"),
    [
        ("2026-10-25 02:30", None, r'twice.*"2026-10-25 02:30:00 \+02:00" or ".* \+01:00"'),
        ("2026-03-29 02:30", None, "clocks went forward"),
        ("03/02/2026", None, "write it as 2026-03-02"),
        ("2026-02-30", None, "day"),
        ("25:00", None, "hour must be"),
        ("13pm", None, "hour must be"),
        ("0001-01-01", None, "year must be"),
        ("", None, "no time"),
        ("today", "yesterday", "must end after it starts"),
    ],
)
def test_a_time_that_is_wrong_or_ambiguous_is_refused(berlin, start, end, cause):
    with pytest.raises(InkwatchError, match=cause):
        parse_span(start, end, NOW, berlin)


@given(
    st.integers(10**9, 4 * 10**9),
    st.sampled_from(["Europe/Berlin", "America/St_Johns", "Australia/Lord_Howe", "UTC", "-03:30"]),
)
def test_a_time_copied_from_a_report_means_the_same_in_any_zone(seconds, name):
    assert parse_span(stamp(seconds, parse_zone(name)), None, NOW, BERLIN) == (seconds, math.inf)


_PIECES = [
    "today",
    "2026-03-02",
    "9999-12-31",
    "24:00",
    "6",
    "pm",
    "+99",
    "+1",
    "h",
    " ",
    "/",
    "..",
]


@given(st.text() | st.lists(st.sampled_from(_PIECES), max_size=4).map("".join))
def test_any_text_gives_an_answer_or_a_message(text):
    for parse in (parse_zone, parse_length, lambda text: parse_span(text, text, NOW, BERLIN)):
        try:
            assert parse(text)
        except InkwatchError as error:
            assert repr(text) in str(error) or "must end" in str(error) or "zone" in str(error)


def test_lengths_and_zones():
    lengths = {"8h": 28_800, "90 min": 5400, "1d 12h": 129_600, "1.5 Hours": 5400, "1h30m": 5400}
    assert {text: parse_length(text) for text in lengths} == lengths
    for text in ("8", "0h", "-1h", "2 months", "8h x", "9" * 400 + "d"):
        with pytest.raises(InkwatchError, match="no length"):
            parse_length(text)
    for text in ("EST", "Europe/", "Mars/Olympus", "../x", "+25:00"):
        with pytest.raises(InkwatchError, match="no time zone"):
            parse_zone(text)
