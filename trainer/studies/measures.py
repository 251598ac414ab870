"""From runs to the rows of results.csv."""

import csv
import io
from typing import Any

import numpy as np
from scipy.stats import wilcoxon

from edge.arrays import Array
from edge.light.model import chromaticity
from edge.light.von_kries import angle_between
from trainer.evaluation import Summary
from trainer.studies.colours import corrected, differences, points_of
from trainer.studies.runs import Outcome
from trainer.studies.study import Result, Study

STATISTICS = ("rmse", "max", "mean", "median")
MAX_COLOUR_CASES = 1000  # Evenly spread over all cases.

Row = dict[str, Any]


def measure(study: Study, results: list[Result], reference: Result | None) -> list[Row]:
    """Each measure's mean over the repeats, and with `_sd` its standard deviation."""
    truth = study.true_log_lights
    some = slice(None, None, -(-len(truth) // MAX_COLOUR_CASES))
    points = np.array([points_of(study.pictures[frame]) for frame in study.cases[some, 0]])
    standard = corrected(points, truth[some], truth[some])

    def of_run(outcome: Outcome) -> dict[str, float]:
        found = outcome.log_lights
        distances = np.linalg.norm((chromaticity(found) - chromaticity(truth))[:, :2], axis=1)
        errors = {"angular": angular(study, outcome), "chromaticity": distances}
        return (
            {
                f"{name}_{statistic}": getattr(Summary.of(values), statistic)
                for name, values in errors.items()
                for statistic in STATISTICS
            }
            | differences(standard, corrected(points, found[some], truth[some]))
            | {"seconds": outcome.seconds, "evaluations": outcome.curve[:, 0].max(initial=0)}
        )

    rows = []
    for result in results:
        row: Row = {"method": result.entry.method, **result.entry.varied}
        row |= {"repeats": len(result.outcomes), "failed": len(result.failures)}
        runs = [of_run(outcome) for outcome in result.outcomes]
        for name in runs[0] if runs else ():
            values = [run[name] for run in runs]
            row[name] = float(np.mean(values))
            row[f"{name}_sd"] = float(np.std(values, ddof=1)) if len(runs) > 1 else None
        if runs and reference and reference.outcomes and result is not reference:
            row["p_against_relm"] = paired_p(
                *(_by_group(study, each) for each in (result, reference))
            )
        rows.append(row)
    return rows


def angular(study: Study, outcome: Outcome) -> Array:
    return angle_between(np.exp(outcome.log_lights), np.exp(study.true_log_lights))


def paired_p(errors: Array, others: Array) -> float:
    """Wilcoxon's two-sided signed-rank test. Errors equal to a millionth of a degree are ties."""
    gaps = np.round(errors - others, 6)
    return float(wilcoxon(gaps).pvalue) if gaps.any() else 1.0


def as_csv(rows: list[Row]) -> bytes:
    text = io.StringIO()
    columns = list(
        dict.fromkeys(name for row in sorted(rows, key=len, reverse=True) for name in row)
    )
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    for row in rows:
        writer.writerow({key: f"{v:.6g}" if isinstance(v, float) else v for key, v in row.items()})
    return text.getvalue().encode()


def _by_group(study: Study, result: Result) -> Array:
    """Each design's RMSE. Designs are independent; repeats and the frames of a design are not."""
    squares = np.mean([angular(study, outcome) ** 2 for outcome in result.outcomes], axis=0)
    _, groups = np.unique(study.dataset.groups[study.cases[:, 0]], return_inverse=True)
    rmse: Array = np.sqrt(np.bincount(groups, squares) / np.bincount(groups))
    return rmse
