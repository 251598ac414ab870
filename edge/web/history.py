"""The end of the journal, read a little at a time, so that the journal's size does not matter."""

from itertools import islice, takewhile
from pathlib import Path

from edge.journal.reader import JournalReader, Selection
from edge.journal.records import PartRecord

TREND_PARTS = 1000  # Some minutes of a fast line, and read in a tenth of a second.
REREAD_PARTS = 32  # A part may be recorded after a later one, or have its pass withdrawn.
REJECTS = 8  # As many as fit beside the trends.


class History:
    """For one thread at a time. Both lists are newest first."""

    def __init__(self, path: Path) -> None:
        self.parts: list[PartRecord] = []
        self.rejects: list[PartRecord] = []
        self._path = path

    def refresh(self) -> None:
        settled = self.parts[0].id - REREAD_PARTS if self.parts else 0
        with JournalReader(self._path) as journal:
            newest = islice(journal.parts(newest_first=True), TREND_PARTS)
            fresh = list(takewhile(lambda part: part.id > settled, newest))
            if self.parts and 0 < len(fresh) < TREND_PARTS:
                self.parts = _merged(fresh, self.parts, settled)[:TREND_PARTS]
                rejects = [part for part in fresh if part.result.reason]
                self.rejects = _merged(rejects, self.rejects, settled)[:REJECTS]
            else:
                not_passed = journal.parts(Selection(not_passed=True), newest_first=True)
                self.parts, self.rejects = fresh, list(islice(not_passed, REJECTS))


def _merged(fresh: list[PartRecord], known: list[PartRecord], settled: int) -> list[PartRecord]:
    return fresh + [part for part in known if part.id <= settled]
