"""Every command, on a small input and on ten times the usual one."""

import shutil
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from benchmarks.journal import part
from benchmarks.line.rig import Rig
from benchmarks.line.wire import Wire
from benchmarks.speed.files import link_dataset, link_frames, simulate, write_frames
from benchmarks.speed.frames import FIVE_MEGAPIXELS, enlarged
from benchmarks.speed.inspection import LABEL, SEED, VGA, taught
from benchmarks.speed.process import cost_of
from benchmarks.speed.station import write_station
from benchmarks.speed.table import heading, line
from edge.journal.writer import JournalWriter
from firmware_bridge.virtual_line import VirtualLine
from tests.simulated_line import LEFT_PATCH, STRAYS, Line

COLUMNS = ("Command", "N counts", "Small", "Ten times the usual")
# What N counts, and its small and its large value.
FRAMES = ("JPEG files of 5 MP", 1, 100)
PICTURES = ("JPEG files of 5 MP", 1, 30)
GOLDENS = ("JPEG files of 5 MP", 1, 80)
PARTS = ("parts in the journal", 100, 100_000)
DATASET = ("simulated frames", 40, 4000)
DISTINCT_FRAMES = 200
# A study's time is that of its fits, whose number the user chooses.
ONE_RUN = "--preset lean --evaluations 100 --repeats 1 --jobs 1"


def box(folder: Path) -> Iterator[str]:
    case = taught(LABEL)
    frames = write_frames(folder / "frames", case.parts, ".jpg")
    shots = (Line(SEED).shoot_chart(light)[0] for light in (None, *STRAYS))
    charts = write_frames(folder / "charts", (enlarged(s, FIVE_MEGAPIXELS) for s in shots), ".jpg")
    for count in {*FRAMES[1:], *PICTURES[1:], *GOLDENS[1:]}:
        link_frames(folder / f"frames{count}", frames, count)
        link_frames(folder / f"charts{count}", charts, count)
    for count in PARTS[1:]:
        with closing(JournalWriter(folder / f"{count}.sqlite", 10**9)) as journal:
            journal.add([part(number) for number in range(count)])
    yield heading(*COLUMNS)
    with closing(Wire()) as wire:
        write_station(folder, case.inspector.job, wire.port)
        for command in (
            "inkwatch --version",
            "inkwatch demo",
            "inkwatch user --config station.toml",
        ):
            yield line(f"`{command}`", "", str(cost_of(command, folder)), "")
        for command, sizes in {
            "calibrate chartsN --out calibration.json": PICTURES,
            "teach framesN --out jobN": GOLDENS,
            "inspect data/jobs/1 framesN": FRAMES,
            "inspect data/jobs/1 framesN --out inspected": PICTURES,
            "correct framesN": FRAMES,
            "correct framesN --golden frames/0000.jpg": FRAMES,
            "correct framesN --out corrected": PICTURES,
            "grab --config station.toml --count N --interval 0 --out grabbed": PICTURES,
            "report --journal N.sqlite --out report.html": PARTS,
            "report --journal N.sqlite --out report.csv": PARTS,
            "report --journal N.sqlite --out report.txt": PARTS,
        }.items():
            yield _row(f"inkwatch {command}", sizes, folder)
        yield _doctor(folder)
    yield _plc_sim(folder / "line")


def trainer(folder: Path) -> Iterator[str]:
    simulate(folder / "distinct", DISTINCT_FRAMES)
    cards = write_frames(folder / "cards", [Line(SEED, patches=(LEFT_PATCH,)).shoot()], ".jpg")
    card = ",".join(map(str, LEFT_PATCH))
    for count in DATASET[1:]:
        link_dataset(folder / str(count), folder / "distinct", count)
        link_frames(folder / f"cards{count}", cards, count)
    simulate(folder / "first", DATASET[1], seed=1)
    cost_of("inkwatch-train fit first --method oselm --preset lean --out first.onnx", folder)
    yield heading(*COLUMNS)
    for command, sizes in {
        "simulate --designs N --frames 1 --out simulatedN": ("designs", 1, 1000),
        f"label cardsN --card {card}": DATASET,
        "fit N --preset lean --out model.onnx": DATASET,
        "update first.onnx N --out updated.onnx": DATASET,
        "evaluate N --preset lean --evaluations 100": DATASET,
        f"compare N --method roa-relm {ONE_RUN} --out comparedN": DATASET,
        f"sweep N --over c-by-nodes --first 1,10 --second 50 {ONE_RUN} --out sweptN": DATASET,
    }.items():
        yield _row(f"inkwatch-train {command}", sizes, folder)


def _row(command: str, sizes: tuple[str, int, int], folder: Path) -> str:
    unit, *counts = sizes
    costs = (f"{n}: {cost_of(command.replace('N', str(n)), folder)}" for n in counts)
    return line(f"`{command}`", unit, *costs)


def _doctor(folder: Path) -> str:
    cells, jobs = [], folder / "data/jobs"
    for count in (1, 50):
        for number in range(2, count + 1):
            shutil.copytree(jobs / "1", jobs / str(number))
        cells.append(f"{count}: {cost_of('inkwatch doctor --config station.toml', folder)}")
    return line("`inkwatch doctor`", "jobs", *cells)


def _plc_sim(folder: Path) -> str:
    with VirtualLine() as cable:
        rig = Rig(folder, cable.box.port, VGA, ".bmp")
        for sample, file in zip(rig.samples, sorted(rig.frames.iterdir()), strict=True):
            if sample.good_for != 1:
                file.unlink()
        command = f"inkwatch plc-sim {cable.plc.port} --parity none --every-ms 0 --count N"
        try:
            rig.start()
            return _row(command, ("parts", 1, 100), folder).replace(cable.plc.port, "PORT")
        finally:
            rig.kill()
