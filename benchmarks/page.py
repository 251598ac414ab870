"""python -m benchmarks.page: what the page costs the line, and its speed on a million parts.

The load runs throughout. In every other second the page's processes are frozen, so both figures
see the same machine, whatever else runs on it.
"""

import os
import shutil
import signal
import socket
import tempfile
import threading
import time
from collections import Counter
from contextlib import closing
from datetime import UTC
from multiprocessing import get_context
from multiprocessing.connection import Connection
from pathlib import Path

import httpx
import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.journal import PARTS, SHIFT, part
from benchmarks.line.rig import Rig
from benchmarks.line.wire import Wire, write
from edge.demo.line import page_url
from edge.journal.writer import JournalWriter
from edge.reports.scope import stamp
from edge.web.watch import PERIOD_S

FRAME_SIZE = (2448, 2048)
PARTS_PER_S = 5
SCAN_S = 0.002  # Between polls; faster than any PLC, so that a result is timed closely.
MISSED_S = 0.2  # The default of plc.max_reply_delay_ms.
SECONDS = 80
LIVE_PAGES = 4
REPEATS = 5
SHIFT_QUERY = {"since": stamp(SHIFT.since, UTC), "until": stamp(SHIFT.until, UTC)}


class PageRig(Rig):
    def __init__(self, folder: Path, wire: Wire) -> None:
        super().__init__(folder, wire.port, FRAME_SIZE, ".bmp")
        with (folder / "station.toml").open("a", encoding="utf-8") as file:
            file.write('[web]\nlisten = "127.0.0.1:0"\n')
        with closing(JournalWriter(folder / "data/journal.sqlite", 2 * 10**9)) as writer:
            for first in range(0, PARTS, 1000):
                writer.add([part(number) for number in range(first, first + 1000)])
        self._wire = wire
        self._part_id = 0

    def page_pid(self) -> int:
        assert self._process
        lists = Path(f"/proc/{self._process.pid}/task").glob("*/children")
        (child,) = " ".join(path.read_text(encoding="utf-8") for path in lists).split()
        return int(child)

    def inspect_one(self) -> tuple[float, list[float]]:
        """Seconds from trigger to result, and of each reply."""
        wire, started = self._wire, time.perf_counter()
        self._part_id += 1
        assert wire.ask(write(0, [self._part_id, self._part_id - 1]))
        replies = [wire.reply_s]
        while wire.status()["result_id"] != self._part_id:
            replies.append(wire.reply_s)
            time.sleep(SCAN_S)
        return time.perf_counter() - started, [*replies, wire.reply_s]


def client(url: str) -> httpx.Client:
    return httpx.Client(base_url=url, timeout=120, trust_env=False)


def load(url: str, parent: Connection) -> None:
    """The requests that pages make. The browsers themselves would be on other machines."""
    os.nice(19)
    done: Counter[str] = Counter()

    def watch() -> None:
        edition, page = "", client(url)
        while True:
            answer = page.get("/api/live", params={"edition": edition})
            done[f"polls answered {answer.status_code}"] += 1
            edition = (answer.json().get("view") or {"edition": edition})["edition"]
            time.sleep(PERIOD_S)

    def report() -> None:
        page = client(url)
        while True:
            done[f"reports answered {page.get('/api/report', params=SHIFT_QUERY).status_code}"] += 1

    # It asks for far more than the sockets hold, and reads none of it.
    stalled = socket.create_connection(("127.0.0.1", httpx.URL(url).port or 0))
    stalled.sendall(b"GET /api/live HTTP/1.1\r\nHost: localhost\r\n\r\n" * 500)
    for run in [watch] * LIVE_PAGES + [report]:
        threading.Thread(target=run, daemon=True).start()
    parent.recv()
    parent.send(dict(done))


def time_opening(url: str) -> list[float]:
    """In a new tab with no cache, until the last part's picture and the rejects are there."""
    times = []
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        for _ in range(REPEATS):
            with browser.new_context() as context:
                page = context.new_page()
                started = time.perf_counter()
                page.goto(url, wait_until="commit")
                page.wait_for_function(
                    "() => document.querySelector('#last-images img')?.complete"
                    " && document.querySelector('#rejects button')"
                )
                times.append(time.perf_counter() - started)
    return times


def time_reports(url: str) -> list[float]:
    with client(url) as page:
        answers = [page.get("/api/report", params=SHIFT_QUERY) for _ in range(REPEATS)]
    return [answer.raise_for_status().elapsed.total_seconds() for answer in answers]


def compare(rig: PageRig, url: str) -> None:
    context, group = get_context("spawn"), rig.page_pid()
    ours, theirs = context.Pipe()
    context.Process(target=load, args=(url, theirs), daemon=True).start()
    time.sleep(5)
    results: dict[bool, list[float]] = {False: [], True: []}
    replies: dict[bool, list[float]] = {False: [], True: []}
    processor_s = {False: 0.0, True: 0.0}
    rng = np.random.default_rng(0)
    for second in range(SECONDS):
        is_loaded, before = second % 2 == 1, rig.cpu_s()
        os.killpg(group, signal.SIGCONT if is_loaded else signal.SIGSTOP)
        for _ in range(PARTS_PER_S):
            # Not in step with the page's own period.
            due = time.monotonic() + rng.uniform(0.5, 1.5) / PARTS_PER_S
            seconds, reply_times = rig.inspect_one()
            results[is_loaded].append(seconds)
            replies[is_loaded] += reply_times
            time.sleep(max(0, due - time.monotonic()))
        processor_s[is_loaded] += rig.cpu_s() - before
    ours.send(None)
    print("the load:", ours.recv())
    for is_loaded, name in ((False, "page frozen"), (True, "page loaded")):
        times, polls = 1000 * np.array(results[is_loaded]), np.array(replies[is_loaded])
        print(
            f"{name}: trigger to result median {np.median(times):.1f}, mean {times.mean():.1f},"
            f" 95th {np.percentile(times, 95):.1f} ms; {np.sum(polls > MISSED_S)} of {len(polls)}"
            f" polls missed, the slowest {1000 * polls.max():.0f} ms;"
            f" {1000 * processor_s[is_loaded] / len(times):.1f} ms of processor for a part"
        )
    for average in (np.median, np.mean):
        rise = average(results[True]) / average(results[False]) - 1
        print(f"the {average.__name__} rises by {rise:.1%}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, closing(Wire()) as wire:
        rig = PageRig(Path(folder), wire)
        try:
            rig.start()
            wire.ask(write(0, [0, 0]))
            rig.inspect_one()
            url = page_url(rig.folder)
            client(url).get("/api/session").raise_for_status()
            for name, measure in (("opening", time_opening), ("a shift's report", time_reports)):
                print(f"{name}: {', '.join(f'{seconds:.2f}' for seconds in measure(url))} s")
            compare(rig, url)
            print(f"load average {os.getloadavg()[0]:.1f}")
        finally:
            rig.kill()


if __name__ == "__main__":
    main()
