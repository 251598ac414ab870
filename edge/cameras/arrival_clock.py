"""Aravis stamps frames with the wall clock, which may step. Deadlines are on the monotonic one."""

import time

STEP_S = 0.005  # A larger change between the two clocks is a step, and not the time to read them.


class ArrivalClock:
    def __init__(self) -> None:
        self._offsets = [time.time() - time.monotonic()]  # Each that a waiting frame may carry.
        self._not_before = time.monotonic()
        self._stepped_at = self._not_before

    def note_drained(self, transit_s: float) -> None:
        """No frame waits, so any that comes was stamped at most `transit_s` ago."""
        now = self._look()
        self._not_before = max(self._not_before, now - transit_s)

    def monotonic(self, wall_time: float) -> float | None:
        """None if the stamp cannot be placed: it is an old one, or a step makes it ambiguous."""
        now = self._look()
        times = [wall_time - offset for offset in self._offsets]
        possible = [at for at in times if self._not_before - STEP_S <= at <= now + STEP_S]
        if len(possible) != 1:
            if possible:
                self._not_before = max(self._not_before, min(possible))
            return None
        self._not_before = min(possible[0], now)
        return possible[0]

    def _look(self) -> float:
        before, wall, now = time.monotonic(), time.time(), time.monotonic()
        is_sharp = now - before < STEP_S / 2  # Or this thread was held up between the readings.
        if is_sharp and abs(wall - now - self._offsets[-1]) > STEP_S:
            self._offsets, self._stepped_at = [self._offsets[-1], wall - now], now
        if self._not_before > self._stepped_at:
            del self._offsets[:-1]
        return now
