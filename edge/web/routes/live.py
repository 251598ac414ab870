"""What the line is doing, and the parts that it has judged."""

import math
import threading
import time
from http import HTTPStatus
from pathlib import Path

from pydantic import Field

from edge.journal.reader import JournalReader
from edge.journal.schema import JournalError
from edge.settings import Settings
from edge.web.api import Access, Api, Call
from edge.web.describe import Json, describe_part, describe_result
from edge.web.history import History
from edge.web.pictures import jpeg_url, sample_pictures
from edge.web.refusal import Refusal
from edge.web.trend import trend
from edge.web.watch import Snapshot, Watch
from firmware_bridge.registers import Register

DRAW_S = 1.0  # Between new pictures and trends, for all pages together: drawing is the main cost.


class PartPath(Settings):
    id: int = Field(ge=0, lt=2**63)


class Known(Settings):
    edition: str = ""


class LiveRoutes:
    def __init__(self, api: Api, watch: Watch, journal_path: Path) -> None:
        self._watch = watch
        self._journal_path = journal_path
        self._history = History(journal_path)
        self._reading, self._drawing = threading.Lock(), threading.Lock()
        self._status: tuple[Snapshot | None, Json] = None, {}
        self._live: Json = {}
        self._drawn: object = None
        self._drawn_at = -math.inf
        api.add("GET", "/api/status", Access.VIEW, self._show_status)
        api.add("GET", "/api/live", Access.VIEW, self._show_live)
        api.add("GET", "/api/parts/{id}", Access.VIEW, self._show_part)

    def _show_status(self, call: Call) -> Json:
        status = self._current_status(self._watch.now())
        return status | {"time": time.time(), "user": call.session and call.who}

    def _current_status(self, now: Snapshot) -> Json:
        with self._reading:
            if self._status[0] is not now:
                self._status = now, self._read_status(now)
            return self._status[1]

    def _read_status(self, now: Snapshot) -> Json:
        # The verdict is the journal's, which also has the parts that were never looked at.
        try:
            self._history.refresh()
            newest, problem = self._history.parts[:1], None
        except JournalError as error:
            newest, problem = [], str(error)
        newest = [part for part in newest if part.boot == now.status[Register.BOOT_COUNT]]
        return {
            "state": now.state.word,
            "remedy": now.state.remedy,
            "faults": [
                {"code": fault.value, "name": fault.word, "cause": cause, "remedy": fault.remedy}
                for fault, cause in sorted(now.faults.items())
            ],
            "journal_problem": problem,
            "plc_is_silent": now.plc_is_silent,
            "job": now.job,
            "job_version": now.inspector and now.inspector.job.version,
            "lot": now.status[Register.LOT],
            "counts": now.counts,
            "last_part": describe_part(newest[0]) if newest else None,
            "rejects": [describe_part(part, in_full=False) for part in self._history.rejects],
        }

    def _show_live(self, call: Call) -> Json:
        known, now = call.query(Known), self._watch.now()
        self._current_status(now)
        with self._drawing:
            parts = self._history.parts
            subject = now.inspector, now.latest, parts[:1]
            if subject != self._drawn and time.monotonic() - self._drawn_at >= DRAW_S:
                self._drawn, self._drawn_at = subject, time.monotonic()
                self._live = {"edition": repr(self._drawn_at), "sample": None, "trend": None}
                if now.inspector and now.job:
                    self._live["trend"] = trend(parts, now.job, now.inspector.job.limits)
                if now.inspector and now.latest:
                    self._live["sample"] = describe_result(now.latest.result) | {
                        "part_id": now.latest.part_id,
                        "images": sample_pictures(now.inspector, now.latest),
                    }
            is_known = known.edition == self._live["edition"]
            return {"edition": known.edition} if is_known else self._live

    def _show_part(self, call: Call) -> Json:
        identity = call.path(PartPath).id
        with JournalReader(self._journal_path) as journal:
            part, pictures = journal.part(identity), journal.pictures(identity)
        if part is None:
            raise Refusal(HTTPStatus.NOT_FOUND, f"the journal has no part {identity}")
        files = {"seen": pictures.seen, "map": pictures.delta_e_map} if pictures else {}
        images = {name: jpeg_url(content) for name, content in files.items() if content}
        return describe_part(part) | {"images": images}
