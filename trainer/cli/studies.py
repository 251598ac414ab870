"""`inkwatch-train compare` and `sweep`."""

from itertools import product
from pathlib import Path
from typing import Any

import click

from edge.cli.conventions import PATH
from edge.errors import InkwatchError
from edge.frames.frame import Encoding
from edge.storage import write_file
from trainer.cli.options import recipe_from, together, training_options
from trainer.recipes import DEFAULT_METHOD, METHODS, Recipe
from trainer.studies.baselines import BASELINES
from trainer.studies.measures import Row, as_csv, measure
from trainer.studies.study import Entry, Study
from trainer.studies.workers import workers

REFERENCE = "relm"
# The remora search makes two or three evaluations per agent and iteration; the others about one.
EVALUATIONS_PER_MOVE = 2.5
MAX_SWEEP_VALUES = 12
# The papers' experiments: a method, and two settings with their values.
SWEEPS: dict[str, tuple[str, dict[str, tuple[float, ...]]]] = {
    "c-by-nodes": ("relm", {"C": (1, 5, 25, 125, 625), "nodes": (25, 50, 100, 200, 400)}),
    "agents-by-iterations": (DEFAULT_METHOD, {"agents": (10, 30, 50), "iterations": (10, 20, 30)}),
    "members-by-nodes": ("rf-oselm", {"members": (2, 4, 6, 8, 10), "nodes": (5, 10, 15, 20, 25)}),
}

study_options = together(
    [
        click.option(
            "--out",
            type=PATH,
            required=True,
            metavar="FOLDER",
            help="For results.csv, report.html and the finished runs. Give it again to resume.",
        ),
        click.option(
            "--repeats", type=click.IntRange(1, 1000), default=5, help="Seeds per method."
        ),
        click.option(
            "--jobs", type=click.IntRange(1, 1024), help="Runs at once. [default: all cores]"
        ),
        click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
        training_options,
    ]
)


def _numbers(text: str) -> tuple[float, ...]:
    values = tuple(dict.fromkeys(map(float, text.split(","))))
    if len(values) > MAX_SWEEP_VALUES:
        raise ValueError(f"{len(values)} values, and the limit is {MAX_SWEEP_VALUES}")
    return values


@click.command()
@click.option(
    "--method",
    "methods",
    type=click.Choice([*METHODS, *BASELINES]),
    multiple=True,
    help="Compare this one with relm. Repeat it for several. [default: all]",
)
@study_options
def compare(methods: tuple[str, ...], **options: Any) -> None:
    """Measure methods and baselines on DATASET, with equal counts of evaluations."""
    plan, settings = _split(options)
    reference = recipe_from(method=REFERENCE, **settings)
    moves = reference.agents * reference.iterations
    settings["evaluations"] = reference.evaluations or round(EVALUATIONS_PER_MOVE * moves)
    entries = [
        Entry(name, recipe_from(method=name, **settings) if name in METHODS else None)
        for name in dict.fromkeys((REFERENCE, *methods) if methods else (*METHODS, *BASELINES))
    ]
    _conduct(entries, recipe_from(method=REFERENCE, **settings), **plan)


@click.command()
@click.option("--over", type=click.Choice(list(SWEEPS)), required=True, help="The two settings.")
@click.option("--first", type=_numbers, metavar="A,B,...", help="Values of the first setting.")
@click.option("--second", type=_numbers, metavar="A,B,...", help="Values of the second.")
@click.option("--method", type=click.Choice(list(METHODS)), help="[default: as in the papers]")
@study_options
def sweep(
    over: str,
    first: tuple[float, ...] | None,
    second: tuple[float, ...] | None,
    method: str | None,
    **options: Any,
) -> None:
    """Measure one method on DATASET over a grid of two settings."""
    plan, settings = _split(options)
    usual_method, grid = SWEEPS[over]
    method = method or usual_method
    _check_sweep(method, list(grid), settings)
    entries = []
    axes = (given or usual for given, usual in zip((first, second), grid.values(), strict=True))
    for values in product(*axes):
        varied: dict[str, Any] = dict(zip(grid, values, strict=True))
        entries.append(Entry(method, recipe_from(method=method, **settings | varied), varied))
    _conduct(entries, recipe_from(method=method, **settings), **plan)


def _check_sweep(method: str, names: list[str], settings: dict[str, Any]) -> None:
    learner, optimiser = METHODS[method].learner, METHODS[method].optimiser
    unused = {"C": learner == "elm", "nodes": learner == "kelm", "agents": optimiser is None}
    for name in names:
        if unused.get(name):
            raise InkwatchError(f"{method} has no {name} to sweep")
        if settings[name] is not None:
            raise InkwatchError(f"{name} is swept; give its values with --first or --second")
    if "iterations" in names and settings["evaluations"]:
        raise InkwatchError("--evaluations would replace the iterations that are swept")


def _split(options: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The options that say how a study is run, and those of its recipes."""
    names = ("folder", "linear", "out", "repeats", "jobs", "scheduler")
    return {name: options.pop(name) for name in names}, options


def _conduct(
    entries: list[Entry],
    recipe: Recipe,
    folder: Path,
    linear: bool,
    out: Path,
    repeats: int,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    # Importing matplotlib would slow every other command's start.
    from trainer.studies.report import as_html

    seeds = range(recipe.seed, recipe.seed + repeats)
    if seeds[-1] >= 2**32:
        raise InkwatchError("--seed plus --repeats must be at most 2^32")
    with workers(jobs, scheduler) as parallel:
        study = Study.read(folder, recipe, Encoding.of(linear), show_progress=True)
        results = study.run(entries, seeds, out / "runs", parallel, show_progress=True)
    if not any(result.outcomes for result in results):
        raise InkwatchError(results[0].failures[0].cause)
    reference = next((result for result in results if result.entry.name == REFERENCE), None)
    rows = measure(study, results, reference)
    write_file(out / "results.csv", as_csv(rows))
    write_file(out / "report.html", as_html(study, recipe, results, rows))
    for result, row in zip(results, rows, strict=True):
        causes = [f"; failed: {failure.cause}" for failure in result.failures[:1]]
        click.echo(f"{result.entry.name:<34}{_in_words(row)}{''.join(causes)}")
    click.echo(f"Wrote {out / 'results.csv'} and {out / 'report.html'}.")


def _in_words(row: Row) -> str:
    if not row["repeats"]:
        return "no result"
    return "RMSE {angular_rmse:.2f}, median {angular_median:.2f} degrees".format(**row)
