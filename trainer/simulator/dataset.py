"""Writing simulated frames as a DATASET."""

from itertools import islice
from pathlib import Path

import numpy as np
from tqdm import trange

from edge.errors import InkwatchError
from edge.frames.files import write_image
from trainer.data.labels import Label, write_labels
from trainer.simulator.fabric import fabric
from trainer.simulator.scenes import Scene, snapshots, station

SCENES: dict[str, Scene] = {"station": station, "snapshots": snapshots, "fabric": fabric}


def write_dataset(
    folder: Path, scene: Scene, designs: int, frames: int, seed: int, show_progress: bool = False
) -> None:
    """`frames` frames of each design. The labels come last, so half a run is no DATASET."""
    _check_unused(folder)
    labels = []
    with trange(designs, desc="Simulating", unit="design", disable=not show_progress) as bar:
        for design in bar:
            group = f"design{design:05}"
            shots = scene(np.random.default_rng([seed, design]))
            for number, (frame, light) in enumerate(islice(shots, frames)):
                label = Label(f"{group}-{number:02}.png", tuple(light / light.sum()), group)
                write_image(folder / label.file, frame.pixels)
                labels.append(label)
    write_labels(folder, labels)


def _check_unused(folder: Path) -> None:
    try:
        used = folder.exists() and any(folder.iterdir())
    except OSError as error:
        raise InkwatchError(f"{folder}: cannot be listed: {error.strerror}") from error
    if used:
        raise InkwatchError(f"{folder}: this folder is not empty; give a new one")
