"""python -m benchmarks.journal: what a record costs, and how fast a million parts are searched."""

import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from itertools import islice
from pathlib import Path

from edge.inspection.result import LightReading, RegionReading, Result
from edge.journal.reader import JournalReader, Selection
from edge.journal.records import PartRecord
from edge.journal.writer import JournalWriter
from firmware_bridge.codes import Reason

PARTS = 1_000_000
PARTS_PER_S = 5
SINGLES = 5000  # Committed one by one, as the service does.
SHIFT = Selection(since=100_000, until=100_000 + 8 * 3600)

_LAB = (51.234, -21.345, 31.456)
_REGIONS = (RegionReading("magenta", 0.512, 0.123, -0.234, 0.345, 2.0, _LAB, _LAB),) * 6
_LIGHT = LightReading((1.123, 0.987, 0.765), 0.954, 3.456, 0.012)


def part(number: int) -> PartRecord:
    reason = None if number % 100 else Reason.COLOUR
    result = Result(reason, delta_e=0.512, regions=_REGIONS, light=_LIGHT)
    job, lot = number // 50_000 % 7, number // 10_000
    return PartRecord(number, number / PARTS_PER_S, 1, number % 32768, job, 1, lot, 0, result)


def bytes_written() -> int:
    lines = Path("/proc/self/io").read_text(encoding="utf-8").splitlines()
    return int(dict(line.split(": ") for line in lines)["wchar"])


def timed(name: str, action: Callable[[], object]) -> None:
    started = time.perf_counter()
    result = action()
    print(f"{1000 * (time.perf_counter() - started):8.1f} ms  {name}: {result}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "journal.sqlite"
        with closing(JournalWriter(path, 2 * 10**9)) as writer:
            for first in range(0, PARTS - SINGLES, 1000):
                writer.add([part(number) for number in range(first, first + 1000)])
            started, before = time.perf_counter(), bytes_written()
            for number in range(PARTS - SINGLES, PARTS):
                writer.add([part(number)])
            print(f"{1000 * (time.perf_counter() - started) / SINGLES:8.2f} ms  to record a part")
            print(f"{(bytes_written() - before) / SINGLES / 1000:8.1f} kB  written for a part")
        print(f"{path.stat().st_size / 1e6:8.0f} MB  for {PARTS} parts")
        with JournalReader(path) as reader:
            rejects = reader.parts(Selection(not_passed=True), newest_first=True)
            timed("the newest rejects", lambda: len(list(islice(rejects, 20))))
            timed("counting a lot", lambda: reader.counts(Selection(lot=44)).total())
            timed("counting a job", lambda: reader.counts(Selection(job=3)).total())
            timed("counting a shift", lambda: reader.counts(SHIFT).total())
            timed("reading a shift", lambda: sum(1 for _ in reader.parts(SHIFT)))


if __name__ == "__main__":
    main()
