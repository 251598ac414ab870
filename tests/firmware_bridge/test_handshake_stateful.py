"""A careless PLC, a slow worker and a bad disk, in any order, against a list of what was asked."""

from dataclasses import dataclass

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from firmware_bridge.codes import Fault, Reason, State, Verdict
from firmware_bridge.handshake import Handshake
from firmware_bridge.ledger import QUEUE_LENGTH
from firmware_bridge.parts import Deadlines, JobChange, Outcome
from firmware_bridge.registers import MAX_VALUE
from firmware_bridge.registers import Register as R

DEADLINES = Deadlines(exposure=2, result=5)


@dataclass
class Part:
    part_id: int
    good: bool
    job: int
    at: float
    was_ready: bool
    shares_number: bool = False
    passed_in_time: bool = False
    recorded: Outcome | None = None
    released_in_time: bool = False


class Line(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.box = Handshake(job=1, boot_count=1, deadlines=DEADLINES)
        self.box.next_task()
        self.box.finish_job_change(True)
        self.now = 0
        self.open_job = self.requested_job = 1
        self.was_reset = False
        self.part_id = self.dropped = 0
        self.taken = []
        self.owed = []
        self.task = None
        self.exposed_at = None
        self.next_fresh_id = 100
        self.disk_is_quick = True

    @initialize(running=st.sampled_from([True, True, True, False]))
    def start(self, running):
        if running:
            self.reset()

    @rule()
    def reset(self):
        self.box.write({R.PART_ID: 0, R.ACK_ID: 0}, self.now)
        self.was_reset, self.part_id, self.owed = True, 0, []

    @rule(part_id=st.integers(1, 3), good=st.booleans(), start_work=st.booleans())
    def trigger(self, part_id, good, start_work):
        was_ready = self.box.state is State.READY
        self.box.write({R.PART_ID: part_id}, self.now)
        is_new, self.part_id = part_id != self.part_id, part_id
        if not (is_new and self.was_reset):
            return
        part = Part(part_id, good, self.requested_job, self.now, was_ready)
        self.taken.append(part)
        for other in self.owed:
            if other.part_id == part_id:
                other.shares_number = part.shares_number = True
        if len(self.owed) < QUEUE_LENGTH:
            self.owed.append(part)
        else:
            self.dropped += 1
        if start_work and self.task is None:
            self.work(True)

    @rule(first_good=st.booleans(), second_good=st.booleans())
    def restart_twice_and_count_from_one(self, first_good, second_good):
        for good in (first_good, second_good):
            self.reset()
            self.trigger(1, good, False)
            self.work(True)

    @precondition(lambda self: self.task is None)
    @rule(part_id=st.integers(1, 3), before=st.integers(0, 3), during=st.integers(0, 6))
    def inspect_a_good_part_slowly(self, part_id, before, during):
        self.trigger(part_id, True, False)
        self.now += before
        self.work(True)
        self.now += during
        self.work(True)

    @rule(count=st.integers(10, 40))
    def flood(self, count):
        for _ in range(count):
            self.next_fresh_id += 1
            self.trigger(self.next_fresh_id, True, False)

    @rule()
    def acknowledge(self):
        if result_id := self.box.read()[R.RESULT_ID]:
            self.box.write({R.ACK_ID: 0}, self.now)
            self.box.write({R.ACK_ID: result_id}, self.now)
            self.owed.pop(0)

    @rule(is_quick=st.booleans())
    def change_disk(self, is_quick):
        self.disk_is_quick = is_quick

    @rule(works=st.sampled_from([True, True, False]))
    def record(self, works):
        decisions = self.box.take_decisions()
        for decision in decisions if works else ():
            part = self.taken[decision.trigger.sequence]
            part.recorded = decision.outcome
            part.released_in_time = self.now - part.at <= DEADLINES.result
        self.box.release(decisions, works, self.now)

    @rule(job=st.integers(1, 2))
    def request_job(self, job):
        self.box.write({R.JOB_REQUEST: 0}, self.now)
        self.box.write({R.JOB_REQUEST: job}, self.now)
        self.requested_job = job

    @rule(seconds=st.sampled_from([1, 3]), tick=st.booleans())
    def wait(self, seconds, tick):
        self.now += seconds
        if tick:
            self.box.expire(self.now)

    @rule(present=st.sampled_from([False, False, True]))
    def camera_fault(self, present):
        self.box.set_fault(Fault.CAMERA, present)

    @precondition(lambda self: self.task is None)
    @rule()
    def work_through_a_task(self):
        self.work(True)
        if self.task:
            self.work(True)

    @rule(job_opens=st.booleans())
    def work(self, job_opens):
        task, self.task = self.task, None
        if task is None:
            self.task, self.exposed_at = self.box.next_task(), self.now
            if self.task and not isinstance(self.task, JobChange):
                self.box.exposed(self.task, self.now)
        elif isinstance(task, JobChange):
            if task.if_edited:
                if job_opens:  # It was found as it had been.
                    return
                self.box.begin_reopening()
            self.open_job = task.job if job_opens else None
            self.box.finish_job_change(job_opens)
        else:
            part = self.taken[task.sequence]
            assert (part.part_id, part.job, part.was_ready) == (task.part_id, self.open_job, True)
            part.passed_in_time = (
                part.good
                and self.exposed_at - part.at <= DEADLINES.exposure
                and self.now - part.at <= DEADLINES.result
            )
            outcome = Outcome(None if part.good else Reason.COLOUR, delta_e=1)
            self.box.finish(task, outcome, self.now)
            if self.disk_is_quick:
                self.record(True)

    @invariant()
    def the_oldest_part_is_shown_and_passes_exactly_when_it_should(self):
        values = self.box.read()
        oldest = self.owed[0] if self.owed else None
        assert values[R.RESULT_ID] in (0, oldest and oldest.part_id)
        should_pass = bool(oldest and oldest.passed_in_time and not oldest.shares_number)
        should_pass = should_pass and oldest.released_in_time and not oldest.recorded.reason
        assert (values[R.VERDICT] == Verdict.PASS.code) == should_pass
        if values[R.RESULT_ID] and values[R.REASON] != Reason.NOT_RECORDED.code:
            assert values[R.REASON] == getattr(oldest.recorded.reason, "code", 0)
        if should_pass:
            assert (values[R.RESULT_JOB], values[R.REASON]) == (oldest.job, 0)
        if values[R.VERDICT] == Verdict.REJECT.code:
            assert not oldest.good
        assert values[R.REASON] != Reason.INTERNAL_ERROR.code
        assert values[R.DROPPED] == self.dropped
        assert all(0 <= value <= MAX_VALUE for value in values.values())

    @invariant()
    def ready_means_that_the_requested_job_is_open(self):
        if self.box.state is State.READY:
            assert self.was_reset
            assert self.box.read()[R.JOB] == self.open_job == self.requested_job

    def teardown(self):
        """In the end, every trigger that was queued has one result."""
        self.box.expire(self.now + DEADLINES.result + 1)
        self.record(True)
        while self.owed:
            assert self.box.read()[R.RESULT_ID] == self.owed[0].part_id
            self.acknowledge()
        assert self.box.read()[R.RESULT_ID] == 0


TestLine = Line.TestCase
TestLine.settings = settings(max_examples=150, stateful_step_count=50)
