"""Tells the log what changed."""

import logging
from collections.abc import Iterable

from firmware_bridge.codes import Fault, State
from firmware_bridge.handshake import Outcome, Trigger
from firmware_bridge.registers import Flag, Register, Values

log = logging.getLogger(__name__)


class Logbook:
    def __init__(self) -> None:
        self._condition = (State.STARTING, 0)
        self._dropping = False
        self._plc_is_silent = False

    def note_parts(self, decisions: Iterable[tuple[Trigger, Outcome]]) -> None:
        """Passes are left out: on a fast line they would bury all else."""
        for trigger, outcome in decisions:
            if reason := outcome.reason:
                detail = outcome.message or reason.remedy
                log.info("part %d: %s (%s): %s", trigger.part_id, outcome.verdict, reason, detail)

    def note_status(self, status: Values, plc_is_silent: bool) -> None:
        condition = state, code = State(status[Register.STATE]), status[Register.FAULT]
        if condition != self._condition:
            if code:
                fault = Fault(code)
                log.error("state %s, fault %d (%s). %s", state.word, code, fault.word, fault.remedy)
            else:
                log.info("state %s. %s", state.word, state.remedy)
        dropping = bool(status[Register.FLAGS] & Flag.RESULTS_DROPPED)
        if dropping and not self._dropping:
            log.warning("the queue is full and parts are dropped; the PLC must acknowledge results")
        if plc_is_silent != self._plc_is_silent:
            log.warning("the PLC's heartbeat %s", "has stopped" if plc_is_silent else "is back")
        self._condition, self._dropping, self._plc_is_silent = condition, dropping, plc_is_silent
