"""The report's charts and pictures, as PNG data URLs."""

import io
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from edge.arrays import Array, Linear
from edge.frames.files import encode_image
from edge.frames.frame import Encoding, encode
from edge.light.model import chromaticity
from edge.reports.markup import data_url
from trainer.studies.colours import corrected
from trainer.studies.measures import Row, angular
from trainer.studies.study import Result, Study

PANELS_ACROSS, MAX_PANELS = 4, 24
EXAMPLES = {"a good case": 0.1, "the median case": 0.5, "a bad case": 0.9, "the worst case": 1.0}


def convergence(results: list[Result]) -> str | None:
    searched = [result for result in results if result.outcomes and result.outcomes[0].curve.size]
    if not searched:
        return None
    figure = Figure((9, 4.5), layout="constrained")
    axes = figure.subplots()
    for number, result in enumerate(searched):
        curves = [outcome.curve for outcome in result.outcomes]
        counts = np.unique(np.concatenate(curves)[:, 0])
        mean = np.mean([np.interp(counts, *curve.T) for curve in curves], axis=0)
        axes.plot(counts, mean, ("-", "--", ":")[number // 10 % 3], label=result.entry.name)
    axes.set(xlabel="Evaluations", ylabel="Best fitness so far")
    figure.legend(loc="outside right upper", fontsize="small", frameon=False)
    return _chart(figure)


def predicted_against_true(study: Study, results: list[Result]) -> str:
    lines = -(-len(results) // PANELS_ACROSS)
    figure = Figure((10, 2.5 * lines + 0.4), layout="constrained")
    panels = figure.subplots(lines, PANELS_ACROSS, squeeze=False, sharex=True, sharey=True).ravel()
    truth = chromaticity(study.true_log_lights)
    for axes, result in zip(panels, results, strict=False):
        found = chromaticity(result.outcomes[0].log_lights)
        axes.axline((0.3, 0.3), slope=1, color="0.7", linewidth=0.8)
        for channel, name, colour in ((0, "r", "tab:red"), (1, "g", "tab:blue")):
            axes.plot(truth[:, channel], found[:, channel], ".", ms=2, color=colour, label=name)
        axes.set_title(result.entry.name, fontsize="medium")
    for axes in panels[len(results) :]:
        axes.set_axis_off()
    panels[0].legend(markerscale=4, frameon=False)
    figure.supxlabel("True")
    figure.supylabel("Predicted")
    return _chart(figure)


def sweep_chart(rows: list[Row], lines: str, across: str) -> str:
    figure = Figure((7, 4), layout="constrained")
    axes = figure.subplots()
    for value in dict.fromkeys(row[lines] for row in rows):
        own = [row for row in rows if row[lines] == value and row["repeats"]]
        spread = [row["angular_rmse_sd"] or 0 for row in own]
        places, errors = ([row[name] for row in own] for name in (across, "angular_rmse"))
        axes.errorbar(places, errors, spread, marker="o", capsize=3, label=f"{lines} {value:g}")
    axes.set(xlabel=across, ylabel="Angular RMSE, degrees")
    figure.legend(loc="outside right upper", frameon=False)
    return _chart(figure)


def before_and_after(study: Study, result: Result) -> list[dict[str, Any]]:
    outcome, examples = result.outcomes[0], []
    errors = angular(study, outcome)
    for title, share in EXAMPLES.items():
        case = np.argsort(errors)[round(share * (len(errors) - 1))]
        frame, truth = study.cases[case, 0], study.true_log_lights[case]
        lights = (np.zeros(3), np.zeros(3)), (outcome.log_lights[case], truth), (truth, truth)
        pictures = [_picture(study.pictures[frame], *pair) for pair in lights]
        file = study.labels[frame].file
        examples.append({"title": title, "file": file, "error": errors[case], "pictures": pictures})
    return examples


def _picture(picture: Linear, log_light: Array, standard: Array) -> str:
    shown = picture.max(axis=2) > 0
    linear = np.zeros_like(picture)
    linear[shown] = corrected(picture[shown][None], log_light[None], standard[None])[0]
    return _data_url(encode_image(encode(linear[..., ::-1], Encoding.SRGB, np.uint8), ".png"))


def _chart(figure: Figure) -> str:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=100, metadata={"Software": None})
    return _data_url(png.getvalue())


def _data_url(png: bytes) -> str:
    return data_url(png, "image/png")
