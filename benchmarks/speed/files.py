"""Inputs for the commands. Large ones are links to a few files, which are as slow to decode."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from benchmarks.speed.frames import FIVE_MEGAPIXELS, enlarged, noisy
from edge.frames.files import read_frame, write_image
from edge.frames.frame import Frame
from trainer.data.labels import read_labels, write_labels
from trainer.simulator.dataset import SCENES, write_dataset

FRAMES_OF_A_DESIGN = 4


def write_frames(folder: Path, frames: Iterable[Frame], suffix: str) -> list[Path]:
    paths = []
    for index, frame in enumerate(frames):
        paths.append(folder / f"{index:04}{suffix}")
        write_image(paths[-1], frame.pixels)
    return paths


def link_frames(folder: Path, files: Sequence[Path], count: int) -> None:
    folder.mkdir()
    for index, file in enumerate(islice(cycle(files), count)):
        (folder / f"{index:04}{file.suffix}").hardlink_to(file)


def simulate(folder: Path, frames: int, seed: int = 0) -> None:
    write_dataset(folder, SCENES["station"], frames // FRAMES_OF_A_DESIGN, FRAMES_OF_A_DESIGN, seed)


def enlarge_dataset(folder: Path) -> list[Path]:
    paths = [folder / label.file for label in read_labels(folder)]
    for path in paths:
        write_image(path, noisy(enlarged(read_frame(path), FIVE_MEGAPIXELS)).pixels)
    return paths


def link_dataset(folder: Path, source: Path, count: int) -> None:
    """Each lap of the source's frames makes new groups."""
    folder.mkdir()
    originals, labels = read_labels(source), []
    for index, label in enumerate(islice(cycle(originals), count)):
        lap = index // len(originals)
        labels.append(replace(label, file=f"{lap}-{label.file}", group=f"{lap}-{label.group}"))
        (folder / labels[-1].file).hardlink_to(source / label.file)
    write_labels(folder, labels)
