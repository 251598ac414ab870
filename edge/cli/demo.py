"""`inkwatch demo`"""

import os
import tempfile
from pathlib import Path

import click
import numpy as np

from edge.cli.conventions import EXIT_NOT_PASSED, PATH
from edge.cli.inspect import styled_verdict
from edge.demo.parts import GOLDEN, PARTS, photograph
from edge.demo.picture import demo_picture
from edge.errors import InkwatchError
from edge.frames.files import write_image
from edge.jobs.folder import save_job
from edge.jobs.inspector import Inspector
from edge.light.model import LightModel
from edge.teaching.teach import Lesson, teach
from firmware_bridge.codes import Verdict


@click.command()
@click.option(
    "--out", type=PATH, default="inkwatch-demo.png", show_default=True, help="The picture."
)
def demo(out: Path) -> None:
    """Run simulated parts through the real service, with no hardware."""
    if os.name != "posix":
        raise InkwatchError("the demo needs pseudo-terminals; run it on Linux, macOS or WSL")
    from edge.demo.line import FRAMES, JOB, running_line

    rng, model = np.random.default_rng(0), LightModel.open(None, "relative")
    golden = [("the golden", photograph(GOLDEN, rng))]
    job = teach(golden, Lesson(), model)
    uncorrected = Inspector(teach(golden, Lesson(fixed_light=True), model))
    frames = [photograph(part, rng) for part in PARTS]
    click.echo("Taught a label from one golden. A simulated PLC now sends it simulated parts.\n")
    click.echo(f"{'part':5}{'light':24}{'truth':23}{'inkwatch':29}without correction")
    right = plain_right = 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        save_job(job, folder / JOB)
        for number, frame in enumerate(frames):
            write_image(folder / FRAMES / f"{number:02}.bmp", frame.pixels)
        with running_line(folder) as plc:
            for part, frame in zip(PARTS, frames, strict=True):
                report, plain = plc.present(), uncorrected.inspect(frame)
                right += report.accepted == (part.fault is None)
                plain_right += (plain.verdict is Verdict.PASS) == (part.fault is None)
                truth = f"bad: {part.fault}" if part.fault else "good"
                ours = _cell(report.verdict or Verdict.NOT_INSPECTED, report.delta_e)
                why = (report.reason or "").replace("_", " ")
                click.echo(
                    f"{report.part_id:<5}{part.light:24}{truth:23}{ours} {why:13}"
                    + _cell(plain.verdict, plain.delta_e).rstrip()
                )
    click.echo(f"\nRight: {right} of {len(PARTS)} with inkwatch, {plain_right} without correction.")
    examples = [
        (f"{part.fault or 'good'}, {part.light} light", frame)
        for part, frame in zip(PARTS, frames, strict=True)
        if part.pictured
    ]
    write_image(out, demo_picture(Inspector(job), examples))
    click.echo(f"Wrote {out}: golden, as seen, corrected, dE map.")
    if right < len(PARTS):
        raise SystemExit(EXIT_NOT_PASSED)


def _cell(verdict: Verdict, delta_e: float | None) -> str:
    return styled_verdict(verdict, 7) + (" " * 8 if delta_e is None else f"dE {delta_e:5.2f}")
