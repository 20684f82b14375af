import json
import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from idsvmr.base import counted, duration
from idsvmr.cli.common.files import check_output
from idsvmr.cli.common.options import Json
from idsvmr.cli.common.terminal import aligned, progress_bar, report
from idsvmr.cli.common.workers import Workers

if TYPE_CHECKING:
    from pandas import DataFrame

_Paper = Annotated[
    Literal["regression", "classification"],
    Argument(metavar="TASK", help="The first paper's experiment, or the second's."),
]
_Folder = Annotated[
    Path | None,
    Option(metavar="DIR", exists=True, file_okay=False, help="Read the sets from here, not from OpenML."),
]
_Output = Annotated[
    Path, Option("-o", "--output", metavar="DIR", help="The folder for CSV files and figures.")
]
_Shuffles = Annotated[int, Option(metavar="N", min=1, max=10_000, help="How often to shuffle each set.")]
_Sets = Annotated[str | None, Option(metavar="A,B,...", help="Only these data sets.")]
_Models = Annotated[str | None, Option(metavar="A,B,...", help="Only these models.")]
_Resume = Annotated[bool, Option("--resume", help="Skip the runs that the output folder already holds.")]


def reproduce(
    paper: _Paper,
    workers: Workers,
    data: _Folder = None,
    output: _Output = Path("reproduced"),
    shuffles: _Shuffles = 10,
    sets: _Sets = None,
    models: _Models = None,
    resume: _Resume = False,
    as_json: Json = False,
) -> None:
    """Rerun a paper's experiment, and print the results beside the published ones.

    In full, regression takes about 45 minutes of CPU time, and classification under one.

    Examples:
      idsvmr reproduce classification
      idsvmr reproduce regression --data sets --shuffles 2 --sets cpu,bh --models idsvmr,tune,famr
    """
    from idsvmr.base import plots
    from idsvmr.papers import classification, figures, regression
    from idsvmr.papers.running import is_result, run_jobs, write_csv

    experiment, draw, lay_out = {
        "regression": (regression, figures.of_regression, _regression_lines),
        "classification": (classification, figures.of_classification, _classification_lines),
    }[paper]
    names, chosen = _picked("--sets", sets, experiment.SETS), _picked("--models", models, experiment.MODELS)
    loaded = {name: experiment.load(name, data) for name in names}
    output.mkdir(parents=True, exist_ok=True)
    files = [output / f"{paper}.csv", output / f"{paper}-runs.csv"]
    for path in files:
        check_output(path, [], "a result of this command", is_result)
    with workers.in_use() as n_jobs, progress_bar() as show:
        for model in chosen:  # here first, so that the workers do not all compile the same code
            experiment.warm_up(model)
        jobs = experiment.jobs(names, chosen, shuffles)
        runs = run_jobs(experiment.run, jobs, loaded, files[1], resume, n_jobs, show)
    summary = experiment.summarise(runs)
    write_csv(summary, files[0])
    for name, figure in draw(runs, loaded).items():
        files.append(output / f"{name}.png")
        plots.save(figure, files[-1])
    facts = {"results": json.loads(summary.to_json(orient="records")), "files": list(map(str, files))}
    lines = [
        *lay_out(summary, experiment.MODELS),
        f"Means are over {counted(shuffles, 'shuffle')}{', ± a standard deviation' * (shuffles > 1)}.",
        f"Wrote {', '.join(facts['files'])}.",
    ]
    report(facts, lines, as_json)


def _picked(flag: str, text: str | None, names: Iterable[str]) -> list[str]:
    """In the order of `names`. Letter case, spaces and brackets do not matter.

    >>> _picked("--sets", "iris,glass2-4", ["Glass", "Glass (2-4)", "Iris"])
    ['Glass (2-4)', 'Iris']
    """

    def bare(name: str) -> str:
        return name.lower().translate(str.maketrans("", "", " ()"))

    known = {bare(name): name for name in names}
    wanted = known if text is None else [bare(name) for name in text.split(",")]
    if unknown := [name for name in wanted if name not in known]:
        raise ValueError(f"{flag} takes any of {', '.join(known)}, not {unknown[0]!r}")
    return [name for key, name in known.items() if key in wanted]


def _regression_lines(summary: "DataFrame", titles: dict[str, str]) -> Iterator[str]:
    for name, own in summary.groupby("dataset", sort=False):
        rows = [
            (
                titles[row.model],
                _spread(row.rmse, row.rmse_sd, 3),
                f"{row.published_rmse:.2f}{'*' * (row.model == 'tune')}",
                _spread(row.mae, row.mae_sd, 3),
                f"{row.published_mae:.2f}{'*' * (row.model == 'tune')}",
                duration(row.seconds),
            )
            for row in own.itertuples()
        ]
        yield from [*aligned([(name, "RMSE", "paper", "MAE", "paper", "time"), *rows]), ""]
    if (summary.model == "tune").any():
        yield "* The best published figure of any model."
    yield "Time is CPU time, for one search and the final fit. FAMR and BAR are reimplementations."


def _classification_lines(summary: "DataFrame", titles: dict[str, str]) -> Iterator[str]:
    for (table, name, additions), own in summary.groupby(["table", "dataset", "additions"], sort=False):
        first = own.iloc[0]
        stage = f", after {counted(additions, 'addition')}" if additions else ", at the start"
        yield (
            f"Table {table}, {name}{stage if table == 2 else ''}: {counted(first.rows, 'row')}, "
            f"{first.support_vectors:,.1f} support vectors"
        )
        rows = [
            (
                f"  {titles[row.model]}",
                _spread(row.accuracy, row.accuracy_sd, 2),
                _spread(row.published_accuracy, float("nan"), 2),
                duration(row.seconds),
                _missed(row),
            )
            for row in own.itertuples()
        ]
        yield from [*aligned([("", "accuracy %", "paper", "time", "support vectors missed"), *rows]), ""]
    yield "The paper's heart set is not public. Heart is Statlog's; Spambase is cut to the paper's size."
    yield "Time is the median CPU time of the latest addition."


def _spread(mean: float, deviation: float, digits: int) -> str:
    """Leaves out what is NaN."""
    return " ± ".join(f"{value:.{digits}f}" for value in (mean, deviation) if not math.isnan(value)) or "-"


def _missed(row: Any) -> str:
    return f"{row.missed:.1f} (in {row.shuffles_with_a_miss} of {row.shuffles})" if row.missed else "0"
