"""`inkwatch calibrate`"""

from pathlib import Path

import click

from edge.arrays import Array
from edge.calibration.chart import read_chart
from edge.calibration.fit import POOR_FIT, calibration_from, fit_matrix
from edge.calibration.record import MAX_CHARTS
from edge.cli.conventions import PATH, image_names, linear_option
from edge.cli.outputs import refuse_overwriting
from edge.cli.parameters import parse_corners
from edge.errors import InkwatchError
from edge.frames.files import read_frame
from edge.frames.frame import Encoding
from edge.storage import write_file


@click.command()
@click.argument("charts", nargs=-1, required=True)
@click.option("--out", type=PATH, required=True, help="The calibration file to write.")
@linear_option
@click.option(
    "--corners",
    type=parse_corners,
    metavar="x,y,x,y,x,y,x,y",
    help="The centres of patches 1, 6, 24 and 19. Without it, the chart is found.",
)
def calibrate(charts: tuple[str, ...], out: Path, linear: bool, corners: Array | None) -> None:
    """Learn the camera's colours from shots of a ColorChecker.

    The first shot is under the station's own lamp; any others are under other lights that occur.
    """
    names = image_names(charts)
    if len(names) > MAX_CHARTS:
        raise InkwatchError(f"a calibration takes at most {MAX_CHARTS} charts")
    refuse_overwriting(names, [out])
    readings = []
    for name in names:
        frame = read_frame(Path(name), Encoding.of(linear))
        try:
            readings.append(read_chart(frame, corners))
            errors = fit_matrix(readings[-1])[1]
        except InkwatchError as error:
            raise InkwatchError(f"{name}: {error}") from error
        click.echo(
            f"{click.format_filename(name)}: fits to {errors.mean():.2f} dE00 on average;"
            f" the worst is patch {errors.argmax() + 1}, at {errors.max():.2f}"
        )
    calibration = calibration_from(readings, Encoding.of(linear))
    if calibration.mean_delta_e > POOR_FIT:
        click.echo(f"A fit above {POOR_FIT:g} is poor: check the chart, glare and the tone curve.")
    write_file(out, calibration.to_bytes())
    click.echo(f"Wrote {out}, with {click.format_filename(names[0])} as the station's own lamp.")
