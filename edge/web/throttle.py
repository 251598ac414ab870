"""Slows down wrong passwords by address, so that a guesser does not lock the operator out."""

from collections import Counter
from dataclasses import dataclass, field

FREE_TRIES = 3  # Gloved fingers slip.
MAX_WAIT_S = 300.0  # The wait doubles from 2 s up to this: under 300 guesses a day.
FORGET_S = 3600.0  # After the last wrong one; long enough that waiting for it gains nothing.
MAX_ADDRESSES = 1000  # Beyond these, all new ones share one allowance.


@dataclass
class _Failures:
    by_name: Counter[str] = field(default_factory=Counter)
    last_at: float = 0.0


class Throttle:
    def __init__(self) -> None:
        self._failures: dict[str, _Failures] = {}

    def wait_s(self, address: str, now: float) -> float:
        self._failures = {a: f for a, f in self._failures.items() if now - f.last_at < FORGET_S}
        failures = self._failures.get(self._key(address), _Failures())
        excess = failures.by_name.total() - FREE_TRIES
        if excess < 0:
            return 0
        return max(0, failures.last_at + min(2 << excess, MAX_WAIT_S) - now)

    def fail(self, address: str, name: str, now: float) -> None:
        failures = self._failures.setdefault(self._key(address), _Failures())
        failures.by_name[name] += 1
        failures.last_at = now

    def succeed(self, address: str, name: str) -> None:
        """Knowing one password earns no more guesses at another."""
        self._failures.get(self._key(address), _Failures()).by_name.pop(name, None)

    def _key(self, address: str) -> str:
        return address if address in self._failures or len(self._failures) < MAX_ADDRESSES else ""
