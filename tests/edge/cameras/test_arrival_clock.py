from types import SimpleNamespace

import pytest

from edge.cameras import arrival_clock
from edge.cameras.arrival_clock import ArrivalClock


@pytest.fixture
def board(monkeypatch):
    board = SimpleNamespace(now=100.0, offset=1e9)
    clocks = SimpleNamespace(monotonic=lambda: board.now, time=lambda: board.now + board.offset)
    monkeypatch.setattr(arrival_clock, "time", clocks)
    return board


@pytest.mark.parametrize("step", [86400, -86400])
def test_frames_from_before_and_after_a_step_keep_their_times(board, step):
    clock, stamps = ArrivalClock(), [101 + board.offset]
    board.offset += step
    board.now = 103
    stamps.append(102 + board.offset)
    assert [clock.monotonic(stamp) for stamp in stamps] == pytest.approx([101, 102])


@pytest.mark.parametrize("step", [0.3, -0.3])
def test_a_small_step_gives_no_wrong_time_and_is_soon_over(board, step):
    clock = ArrivalClock()
    board.offset += step
    for _ in range(8):
        board.now += 0.5
        at = clock.monotonic(board.now - 0.1 + board.offset)
        assert at in (None, pytest.approx(board.now - 0.1))
    assert at is not None
