"""The box's side of the handshake, as a state machine with no clock, thread or port.

The PLC acts through `write` and `read`. The service asks `next_task`, does it, and reports back.
Every `now` is in seconds on one monotonic clock.
"""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass

from firmware_bridge.codes import Fault, Reason, State, Verdict
from firmware_bridge.registers import (
    COMMANDS,
    MAP_VERSION,
    NOT_MEASURED,
    Flag,
    Register,
    Values,
    encode_delta_e,
    next_count,
)

QUEUE_LENGTH = 32  # Parts triggered and not yet acknowledged; the length that PLCs are promised.
PLC_SILENT_S = 5.0  # Several periods of a 1 Hz clock bit, which PLCs commonly count.

_COUNTERS = {
    Verdict.PASS: Register.PASSED,
    Verdict.REJECT: Register.REJECTED,
    Verdict.NOT_INSPECTED: Register.NOT_INSPECTED,
}


@dataclass(frozen=True)
class Deadlines:
    """Seconds from a trigger."""

    exposure: float
    result: float


@dataclass(frozen=True)
class Trigger:
    """One request to inspect. Part numbers come round again, so `sequence` is its identity."""

    sequence: int  # How many triggers were taken before it, since the start.
    part_id: int
    job: int
    lot: int
    position: int
    at: float


@dataclass(frozen=True)
class JobChange:
    job: int


@dataclass(frozen=True)
class Outcome:
    """What the PLC is told of a part. It is a pass only if `reason` is None."""

    reason: Reason | None
    message: str = ""
    delta_e: float | None = None
    colour_near_limit: bool = False
    light_near_limit: bool = False

    @property
    def verdict(self) -> Verdict:
        return Verdict.PASS if self.reason is None else self.reason.verdict


@dataclass
class _Part:
    trigger: Trigger
    handed_out: bool = False
    exposed: bool = False
    outcome: Outcome | None = None


class Handshake:
    def __init__(self, job: int, boot_count: int, deadlines: Deadlines) -> None:
        """The first task is to open `job`."""
        self._boot_count = boot_count
        self._deadlines = deadlines
        self._commands = dict.fromkeys(COMMANDS, 0)
        self._counters = dict.fromkeys((*_COUNTERS.values(), Register.DROPPED), 0)
        self._heartbeat = 0
        self._plc_beat_at: float | None = None
        self._faults: set[Fault] = set()
        self._starting = True
        self._was_reset = False
        self._job = 0
        self._wanted_job: JobChange | None = JobChange(job)
        self._opening_job: JobChange | None = None
        self._parts: deque[_Part] = deque()
        self._sequence = 0
        self._last_ack = 0
        self._dropping = False
        self._decisions: list[tuple[Trigger, Outcome]] = []

    @property
    def state(self) -> State:
        if self._starting:
            return State.STARTING
        # This comes before a fault, because the PLC resets only when it reads this state.
        if not self._was_reset:
            return State.WAITING_FOR_RESET
        if self._faults:
            return State.FAULT
        return State.CHANGING_JOB if self._changing_job else State.READY

    def read(self) -> Values:
        """Every register, at one instant."""
        values = {
            **self._commands,
            **self._counters,
            **self._result_registers(),
            Register.MAP_VERSION: MAP_VERSION,
            Register.STATE: self.state,
            Register.HEARTBEAT: self._heartbeat,
            Register.BOOT_COUNT: self._boot_count,
            Register.JOB: self._job,
            Register.FAULT: min(self._faults, default=0),
        }
        values[Register.FLAGS] |= Flag.RESULTS_DROPPED * self._dropping
        return values

    def write(self, values: Mapping[Register, int], now: float) -> None:
        """Take the values of one request. The part comes last, so that the rest apply to it."""
        changed = {key: value for key, value in values.items() if value != self._commands[key]}
        self._commands.update(values)
        if Register.ACK_ID in values:
            self._acknowledge(values[Register.ACK_ID])
        if job := changed.get(Register.JOB_REQUEST):
            self._request_job(job)
        if Register.PLC_HEARTBEAT in changed:
            self._plc_beat_at = now
        # The register starts at 0, so the first reset is no change of value.
        if values.get(Register.PART_ID) == 0:
            self._reset()
        elif Register.PART_ID in changed and self._was_reset:
            self._trigger(changed[Register.PART_ID], now)

    def next_task(self) -> Trigger | JobChange | None:
        """Parts go before a job change: they were triggered under the job that is still open."""
        for part in self._parts:
            if part.outcome is None and not part.handed_out:
                part.handed_out = True
                return part.trigger
        change, self._wanted_job = self._wanted_job, None
        if change:
            self._opening_job = change
        return change

    def exposed(self, trigger: Trigger, at: float) -> bool:
        """Note when a trigger's frame was exposed, and say whether to go on and inspect it."""
        if part := self._undecided(trigger):
            # A frame from outside this window may show another part.
            part.exposed = 0 <= at - trigger.at <= self._deadlines.exposure
            if not part.exposed:
                self._decide(part, Outcome(Reason.LATE_EXPOSURE))
        return part is not None and part.exposed

    def finish(self, trigger: Trigger, outcome: Outcome, now: float) -> None:
        """Report an outcome. One for a trigger that was cancelled or has expired is discarded."""
        self.expire(now)
        if part := self._undecided(trigger):
            measured = part.exposed and encode_delta_e(outcome.delta_e) != NOT_MEASURED
            if outcome.reason is None and not measured:
                outcome = Outcome(Reason.INTERNAL_ERROR, "a pass came with no measurement")
            self._decide(part, outcome)

    def finish_job_change(self, opened: bool) -> None:
        change, self._opening_job = self._opening_job, None
        self._starting = False
        if change and opened:
            self._job = change.job
        self.set_fault(Fault.JOB, not opened and self._wanted_job is None)

    def expire(self, now: float) -> None:
        """Decide the parts whose time is up, so that hung work holds back no result."""
        for part in self._parts:
            if part.outcome is None and now - part.trigger.at > self._deadlines.result:
                reason = Reason.LATE_RESULT if part.exposed else Reason.LATE_EXPOSURE
                self._decide(part, Outcome(reason))

    def beat(self) -> None:
        self._heartbeat = next_count(self._heartbeat)

    def set_fault(self, fault: Fault, present: bool) -> None:
        if present:
            self._faults.add(fault)
        else:
            self._faults.discard(fault)

    def has_fault(self, fault: Fault) -> bool:
        return fault in self._faults

    def plc_is_silent(self, now: float) -> bool:
        """Whether the PLC's heartbeat has moved once, and has since stopped."""
        return self._plc_beat_at is not None and now - self._plc_beat_at > PLC_SILENT_S

    def take_decisions(self) -> list[tuple[Trigger, Outcome]]:
        """All that was decided since the last call, for the record."""
        decisions, self._decisions = self._decisions, []
        return decisions

    @property
    def _changing_job(self) -> bool:
        return bool(self._wanted_job or self._opening_job)

    def _result_registers(self) -> Values:
        part = self._parts[0] if self._parts else None
        if part is None or (outcome := part.outcome) is None:
            return {
                Register.RESULT_ID: 0,
                Register.VERDICT: 0,
                Register.REASON: 0,
                Register.DELTA_E: NOT_MEASURED,
                Register.RESULT_JOB: 0,
                Register.FLAGS: 0,
            }
        return {
            Register.RESULT_ID: part.trigger.part_id,
            Register.VERDICT: outcome.verdict.code,
            Register.REASON: 0 if outcome.reason is None else outcome.reason.code,
            Register.DELTA_E: encode_delta_e(outcome.delta_e),
            Register.RESULT_JOB: part.trigger.job,
            Register.FLAGS: Flag.COLOUR_NEAR_LIMIT * outcome.colour_near_limit
            | Flag.LIGHT_NEAR_LIMIT * outcome.light_near_limit,
        }

    def _acknowledge(self, part_id: int) -> None:
        is_new, self._last_ack = part_id != self._last_ack, part_id
        if is_new and part_id and part_id == self._result_registers()[Register.RESULT_ID]:
            self._parts.popleft()
            self._dropping = self._dropping and bool(self._parts)

    def _request_job(self, job: int) -> None:
        # A PLC repeats its job after every start; opening it again would cost good parts.
        coming = self._wanted_job or self._opening_job or JobChange(self._job)
        if job != coming.job or self.has_fault(Fault.JOB):
            self._wanted_job = JobChange(job)
            self.set_fault(Fault.JOB, False)

    def _reset(self) -> None:
        self._was_reset = True
        self._parts.clear()
        self._last_ack = 0
        self._dropping = False

    def _trigger(self, part_id: int, now: float) -> None:
        lot, position = self._commands[Register.LOT], self._commands[Register.POSITION]
        part = _Part(Trigger(self._sequence, part_id, self._job, lot, position, now))
        self._sequence += 1
        # The PLC could not tell two results with one number apart, so neither may be a pass.
        namesakes = [other for other in self._parts if other.trigger.part_id == part_id]
        for other in namesakes:
            if other.outcome is None or other.outcome.reason is None:
                self._decide(other, Outcome(Reason.REPEATED_PART_ID))
        if len(self._parts) == QUEUE_LENGTH:
            self._count(Register.DROPPED)
            self._dropping = True
            return
        self._parts.append(part)
        if namesakes:
            self._decide(part, Outcome(Reason.REPEATED_PART_ID))
        elif self._faults:
            self._decide(part, Outcome(Reason.STATION_FAULT))
        elif self._changing_job:
            self._decide(part, Outcome(Reason.CHANGING_JOB))

    def _undecided(self, trigger: Trigger) -> _Part | None:
        undecided = (part for part in self._parts if part.outcome is None)
        return next((part for part in undecided if part.trigger == trigger), None)

    def _decide(self, part: _Part, outcome: Outcome) -> None:
        # A withdrawn pass stays counted: the PLC takes a counter that falls for one that wrapped.
        if part.outcome is None:
            self._count(_COUNTERS[outcome.verdict])
        part.outcome = outcome
        self._decisions.append((part.trigger, outcome))

    def _count(self, counter: Register) -> None:
        self._counters[counter] = next_count(self._counters[counter])
