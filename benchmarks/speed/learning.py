"""`teach`, `fit` and the search's fitness."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean, median

import cv2
import numpy as np

from benchmarks.speed.files import (
    enlarge_dataset,
    link_dataset,
    link_frames,
    simulate,
    write_frames,
)
from benchmarks.speed.inspection import LABEL, taught
from benchmarks.speed.peer import peer
from benchmarks.speed.process import Cost, cost_of
from benchmarks.speed.table import Row, Target, ratio
from benchmarks.speed.timing import Contender, take_turns, timed
from trainer.learners.relm import RELM
from trainer.optimisers.remora import remora
from trainer.optimisers.search import Search

SAMPLES, FEATURES, NODES, C = 360, 48, 100, 125.0
AGENTS, ITERATIONS = 50, 10
GOLDENS, TRAINING_FRAMES = 8, 400
DISTINCT_FRAMES = 16
FLAT = Target("at most", 1.1)  # For ten times the frames: the slack of the heap, and no more.


def fitness(folder: Path) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    features = rng.uniform(-1, 1, (SAMPLES, FEATURES))
    targets = np.tanh(features @ rng.normal(0, 0.2, (FEATURES, 2)))
    settings = {"nodes": NODES, "C": C, "agents": AGENTS, "iterations": ITERATIONS}
    np.savez(folder / "problem.npz", features=features, targets=targets, **settings)

    def search() -> float:
        machine = RELM(NODES, C, spread=None, search=Search(remora, AGENTS, ITERATIONS))
        started = time.process_time()
        evaluations, _ = machine.fit(features, targets).curve_[-1]
        return (time.process_time() - started) / evaluations

    with peer("woa_hpelm", folder / "problem.npz") as theirs:
        times = take_turns({"ours": search, "peer": theirs}, 7)
    work = "A fitness evaluation: mealpy's WOA with hpelm / ROA-RELM"
    yield ratio(work, median(times["peer"]), median(times["ours"]), Target("at least", 3))


def teach(folder: Path) -> Iterator[Row]:
    files = write_frames(folder / "distinct", taught(LABEL).parts, ".png")
    costs: dict[int, Cost] = {}
    for count in (GOLDENS, 10 * GOLDENS):
        link_frames(folder / str(count), files, count)

    def run(count: int = GOLDENS) -> float:
        costs[count] = cost_of(f"inkwatch teach {count} --out job{count}", folder)
        return costs[count].cpu_s

    times = take_turns({"teach": run, "decode": _decoding(files, GOLDENS)}, 3)
    work = f"`teach` from {GOLDENS} PNG files of 5 MP / decoding them"
    yield ratio(work, median(times["teach"]), median(times["decode"]), Target("at most", 3))
    run(10 * GOLDENS)
    yield _growth(costs)


def fit(folder: Path) -> Iterator[Row]:
    simulate(folder / "distinct", DISTINCT_FRAMES)
    decode = _decoding(enlarge_dataset(folder / "distinct"), TRAINING_FRAMES)
    costs, decodings = {}, []
    for count in (TRAINING_FRAMES // 10, TRAINING_FRAMES):
        link_dataset(folder / str(count), folder / "distinct", count)
        decodings.append(decode())
        costs[count] = cost_of(f"inkwatch-train fit {count} --out model.onnx", folder)
    work = f"`fit` on {TRAINING_FRAMES} PNG files of 5 MP / decoding them"
    decode_s = mean([*decodings, decode()])
    yield ratio(work, costs[TRAINING_FRAMES].cpu_s, decode_s, Target("at most", 1.5))
    yield _growth(costs)


def _decoding(files: Sequence[Path], count: int) -> Contender:
    """The time for `count` files, from that of each distinct one."""
    decode = timed(cv2.imread, [str(file) for file in files])
    return lambda: count * mean(decode() for _ in files)


def _growth(costs: dict[int, Cost]) -> Row:
    (few, low), (many, high) = sorted(costs.items())
    measured = f"{high.peak_mb:.0f} MB / {low.peak_mb:.0f} MB"
    work = f"Its memory with {many} files / with {few}"
    return Row(work, measured, high.peak_mb / low.peak_mb, "x", FLAT)
