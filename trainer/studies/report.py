"""A study's report: one HTML file that needs nothing else."""

from edge.reports.markup import template
from trainer.recipes import Recipe
from trainer.studies import figures
from trainer.studies.colours import DIFFERENCES
from trainer.studies.measures import STATISTICS, Row
from trainer.studies.study import Result, Study


def as_html(study: Study, recipe: Recipe, results: list[Result], rows: list[Row]) -> bytes:
    """At least one result must have an outcome."""
    measured = [(result, row) for result, row in zip(results, rows, strict=True) if result.outcomes]
    measured.sort(key=lambda pair: pair[1]["angular_rmse"])
    ranked, varied = [result for result, _ in measured], list(results[0].entry.varied)
    page = template(__package__, "report.html").render(
        study=study,
        recipe=recipe,
        designs=len(set(study.dataset.groups)),
        folds=len(set(study.dataset.folds)),
        measured=measured,
        failed=[result for result in results if result.failures],
        statistics=STATISTICS,
        differences=DIFFERENCES,
        sweep=varied and figures.sweep_chart(rows, *varied),
        convergence=figures.convergence(results),
        scatter=figures.predicted_against_true(study, ranked[: figures.MAX_PANELS]),
        examples=figures.before_and_after(study, ranked[0]),
    )
    return page.encode(errors="backslashreplace")
