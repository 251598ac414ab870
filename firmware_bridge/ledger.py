"""Each part's way from trigger to acknowledgement: it is decided, recorded, and only then shown."""

import math
from collections import deque
from dataclasses import dataclass, replace

from firmware_bridge.codes import Reason, Verdict
from firmware_bridge.parts import Decision, Outcome, Trigger
from firmware_bridge.registers import (
    NOT_MEASURED,
    Flag,
    Register,
    Values,
    encode_delta_e,
    next_count,
    next_part_id,
)

QUEUE_LENGTH = 32  # Parts triggered and not yet acknowledged; the length that PLCs are promised.
MAX_UNRECORDED = 10_000  # Decisions kept while the disk is away: a few megabytes.

_COUNTERS = {
    Verdict.PASS: Register.PASSED,
    Verdict.REJECT: Register.REJECTED,
    Verdict.NOT_INSPECTED: Register.NOT_INSPECTED,
}


@dataclass(eq=False)
class Part:
    trigger: Trigger
    handed_out: bool = False
    exposed: bool = False
    outcome: Outcome | None = None
    overdue_since: float = math.inf
    shown: bool = False
    counted: bool = False

    @property
    def may_pass(self) -> bool:
        return self.outcome is None or self.outcome.reason is None


class Ledger:
    """For separate parts, which the PLC numbers. Each holds a place in the queue from the start."""

    def __init__(self) -> None:
        self.unshown: dict[int, Part] = {}  # By sequence.
        self.queue: deque[Part] = deque()
        self.decisions: deque[Decision] = deque(maxlen=MAX_UNRECORDED)
        self._counters = dict.fromkeys((*_COUNTERS.values(), Register.DROPPED), 0)
        self._dropping = False

    def admit(self, part: Part) -> bool:
        if not self._enqueue(part):
            self.decisions.append(Decision(part.trigger, Outcome(Reason.DROPPED)))
            return False
        self.unshown[part.trigger.sequence] = part
        return True

    def decide(self, part: Part, outcome: Outcome) -> None:
        self.decisions.append(Decision(part.trigger, outcome, withdraws_pass=part.shown))
        part.outcome, part.shown = outcome, False
        self.unshown[part.trigger.sequence] = part

    def show(self, part: Part) -> None:
        part.shown = True
        del self.unshown[part.trigger.sequence]
        self._count_verdict(part)

    def acknowledge(self, part_id: int) -> None:
        # A withdrawn pass is hidden until that is recorded, but the PLC may have read it before.
        if self.queue and self.queue[0].counted and self.queue[0].trigger.part_id == part_id:
            self.queue.popleft()
            self._dropping = self._dropping and bool(self.queue)

    def clear(self) -> None:
        for part in self.unshown.values():
            if part.may_pass:
                self.decisions.append(Decision(part.trigger, Outcome(Reason.CANCELLED)))
        self.unshown.clear()
        self.queue.clear()
        self._dropping = False

    def registers(self) -> Values:
        values = {
            **self._counters,
            Register.RESULT_ID: 0,
            Register.VERDICT: 0,
            Register.REASON: 0,
            Register.DELTA_E: NOT_MEASURED,
            Register.RESULT_JOB: 0,
            Register.FLAGS: Flag.RESULTS_DROPPED * self._dropping,
        }
        if self.queue and (part := self.queue[0]).shown and (outcome := part.outcome):
            values[Register.RESULT_ID] = part.trigger.part_id
            values[Register.VERDICT] = outcome.verdict.code
            values[Register.REASON] = 0 if outcome.reason is None else outcome.reason.code
            values[Register.DELTA_E] = encode_delta_e(outcome.delta_e)
            values[Register.RESULT_JOB] = part.trigger.job
            values[Register.FLAGS] |= Flag.COLOUR_NEAR_LIMIT * outcome.colour_near_limit
            values[Register.FLAGS] |= Flag.LIGHT_NEAR_LIMIT * outcome.light_near_limit
        return values

    def _enqueue(self, part: Part) -> bool:
        if len(self.queue) == QUEUE_LENGTH:
            self._count(Register.DROPPED)
            self._dropping = True
            return False
        self.queue.append(part)
        return True

    def _count_verdict(self, part: Part) -> None:
        # A withdrawn pass stays counted: the PLC takes a counter that falls for one that wrapped.
        if part.outcome and not part.counted:
            part.counted = True
            self._count(_COUNTERS[part.outcome.verdict])

    def _count(self, counter: Register) -> None:
        self._counters[counter] = next_count(self._counters[counter])


class WebLedger(Ledger):
    """For a continuous web. Passes are only counted, and a run with one reason is one result."""

    def __init__(self) -> None:
        super().__init__()
        self._run: tuple[Reason | None, int] | None = None
        self._run_id = 0
        self._queued_id = 0

    def admit(self, part: Part) -> bool:
        self.unshown[part.trigger.sequence] = part
        return True

    def decide(self, part: Part, outcome: Outcome) -> None:
        run, self._run = self._run, (outcome.reason, part.trigger.job)
        if outcome.reason:
            if run != self._run:
                self._run_id = next_part_id(self._run_id)
            part.trigger = replace(part.trigger, part_id=self._run_id)
        super().decide(part, outcome)

    def show(self, part: Part) -> None:
        part.shown = True
        # In order, so that the passed counter never moves on beyond a fault that is not queued yet.
        while self.unshown and (oldest := next(iter(self.unshown.values()))).shown:
            super().show(oldest)
            if oldest.trigger.part_id not in (0, self._queued_id):
                self._queued_id = oldest.trigger.part_id
                self._enqueue(oldest)

    def clear(self) -> None:
        super().clear()
        self._run = None
