from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, TyperException

import idsvmr
from idsvmr.base import counted, declarations, label_text, shown
from idsvmr.cli.common import reports
from idsvmr.cli.common.files import changing, check_figure_output, check_model_output, load_model, working
from idsvmr.cli.common.flags import flag
from idsvmr.cli.common.options import Fitting, Json, Reading
from idsvmr.cli.common.terminal import progress_bar
from idsvmr.cli.common.workers import Workers
from idsvmr.tables.scores import SCORES
from idsvmr.tables.settings import ROLES, TableSettings

if TYPE_CHECKING:
    from idsvmr.io.table import Table
    from idsvmr.tables.rows import TableRows
    from idsvmr.tables.tuning.result import Search

_REPORTED = ("error", "baseline", "edges", "rows", "folds", "time", "grid", "tried")  # of a `Search`, in JSON
_PATIENCE = 2.0  # seconds of searching, after which it pays to start processes on the other cores
_Tuned = tuple["idsvmr.TableModel", "Search"]
_Searcher = Callable[["TableRows", TableSettings], "Search"]

_DataOrModel = Annotated[str, Argument(metavar="DATA|MODEL", help="A file of rows as for fit, or a model.")]
_Output = Annotated[
    Path | None,
    Option("-o", "--output", metavar="MODEL", help="The model file to write; by default the one given."),
]
_Score = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help=f"What to choose by: {', '.join(SCORES)}. "
        "By default rmse, or accuracy unless that ignores a rare class.",
    ),
]
_EqualColumns = Annotated[bool, Option("--equal-columns", help="Learn no column weights.")]
_Plot = Annotated[
    Path | None,
    Option(metavar="FIGURE", help="Where to draw the validation curves; by default NAME.tuning.png."),
]
_Folds = Annotated[
    int | None, Option(metavar="K", min=2, help="By default 10; 5 beyond 300 rows, and 4 beyond 600.")
]
_Sample = Annotated[
    int, Option(metavar="N", min=2, help="Search on at most N rows. The model still learns them all.")
]
_Exhaustive = Annotated[bool, Option("--exhaustive", help="Also try the settings that look hopeless.")]


def _values_of(name: str) -> Any:
    text = "Try only these values. One value fixes it."
    return Option(flag(name), metavar="X,Y,...", help=text, rich_help_panel="Settings")


@dataclass(frozen=True)
class _SearchOptions(Fitting):
    """The settings of a new model, of which three take lists."""

    C: Annotated[str | None, _values_of("C")] = None
    epsilon: Annotated[str | None, _values_of("epsilon")] = None
    gamma: Annotated[str | None, _values_of("gamma")] = None

    def fixed(self) -> Fitting:
        return replace(self, C=None, epsilon=None, gamma=None)

    def grid(self) -> dict[str, list[Any]]:
        given = {name: getattr(self, name) for name in ("C", "gamma", "epsilon")}
        return {name: _listed(name, text) for name, text in given.items() if text is not None}


def tune(
    data: _DataOrModel,
    options: _SearchOptions,
    workers: Workers,
    reading: Reading,
    output: _Output = None,
    score: _Score = None,
    equal_columns: _EqualColumns = False,
    plot: _Plot = None,
    folds: _Folds = None,
    sample: _Sample = 2000,
    exhaustive: _Exhaustive = False,
    as_json: Json = False,
) -> None:
    """Learn how much each column matters, choose C, gamma and epsilon, and fit a model with them.

    The choice is by cross-validation. Copies of a row share a fold, and if a column dates the rows, the folds
    go forward in time. Given a model, it chooses again from the rows held, which keep their ids.

    Examples:
      idsvmr tune houses.csv -o houses.svm
      idsvmr tune houses.svm --score mae
      idsvmr tune houses.csv -o houses.svm -C 1,10,100 --epsilon 0.05 --plot curves.pdf
    """
    from idsvmr.base import plots
    from idsvmr.tables.figures.curves import validation_curves
    from idsvmr.tables.tuning.search import search

    is_model = Path(data).is_file() and idsvmr.storage.is_model(data)
    output, plot = _checked_outputs(data, is_model, output, plot)
    typed = options.fixed().given()

    def searched(rows: "TableRows", settings: TableSettings) -> "Search":
        with workers.in_use() as jobs, progress_bar() as show:
            return search(
                rows,
                settings,
                options.grid(),
                score=score,
                weigh_columns=not (equal_columns or "column_weights" in typed),
                folds=folds,
                most_rows=sample,
                exhaustive=exhaustive,
                n_jobs=jobs,
                patience=0.0 if workers.scheduler or workers.jobs else _PATIENCE,
                progress=show,
            )

    if is_model:
        model, found = _tuned_model(
            Path(data), output, typed | ({"column_weights": {}} if equal_columns else {}), searched
        )
    else:
        reports.say_how_read(table := reading.read(data, options.kinds()))
        model, found = _tuned_table(table, output, options.fixed().settings(), searched)
    plots.save(validation_curves(found), plot)
    counts, lines = reports.outcome_of(model)
    hints = reports.hints_on(model.table_state, typed, is_model or options.task is not None)
    facts = counts | {"search": _facts(found), "figure": str(plot)}
    verdict = [*_lines(found), f"The validation curves are in {plot}.", *_advice(found)]
    reports.report_model(model.table_state, as_json, *lines, notes=hints, verdict=verdict, **facts)


def _checked_outputs(data: str, is_model: bool, output: Path | None, plot: Path | None) -> tuple[Path, Path]:
    if is_model and (output is None or output.resolve() == Path(data).resolve()):
        output = Path(data)
    elif output is None:
        raise TyperException("give -o MODEL, the model file to write.")
    else:
        check_model_output(output, data)
    plot = plot or output.with_suffix(".tuning.png")
    check_figure_output(plot, [data])
    if plot.resolve() == output.resolve():
        raise ValueError("the model and the figure need different names")
    return output, plot


def _tuned_table(table: "Table", output: Path, settings: TableSettings, searched: _Searcher) -> _Tuned:
    found = searched(idsvmr.TableModel(**vars(settings)).rows_to_fit(table), settings)
    model = idsvmr.TableModel(**vars(found.settings))
    with working(model):
        model.fit(table)
    model.save(output)
    return model, found


def _tuned_model(path: Path, output: Path, typed: dict[str, Any], searched: _Searcher) -> _Tuned:
    """The search holds no lock. Rows that other commands add or forget meanwhile stay so."""
    if roles := [name for name in ROLES if name in typed]:
        raise ValueError(
            f"{flag(roles[0])} cannot be changed in a fitted model; tune its data in place of it"
        )
    model = load_model(path)
    found = searched(model.rows, replace(model.settings, **typed))
    if output == path:
        with changing(path) as model:
            model.retune(**typed | found.chosen)
    else:
        with working(model):
            model.retune(**typed | found.chosen).save(output)
    return model, found


def _listed(name: str, text: str) -> list[Any]:
    if text in declarations(TableSettings)[name].values.words:
        return [text]
    try:
        return [float(value) for value in text.split(",")]
    except ValueError:
        raise ValueError(f"{flag(name)} takes numbers with commas between them, not {text!r}") from None


def _facts(found: "Search") -> dict[str, Any]:
    return {"score": found.score.name} | {name: getattr(found, name) for name in _REPORTED}


def _lines(found: "Search") -> list[str]:
    score, is_share = found.score, "accuracy" in found.score.name
    own, naive = (reports.score_text(score.value(each), is_share) for each in (found.error, found.baseline))
    rows = counted(found.usable, "row")
    rows = rows if found.rows == found.usable else f"{found.rows:,} of the {rows} (see --sample)"
    folds = (
        f"{found.folds}-fold cross-validation"
        if found.time is None
        else f"{found.folds} folds forward in {shown(found.time)},"
    )
    return [
        f"This is the best of {counted(len(found.tried), 'setting')}, by {folds} on {rows}.",
        f"The {score.title} was {own}, against {naive} for always guessing {score.guess}.",
    ]


def _advice(found: "Search") -> list[str]:
    advice = []
    if limits := found.score.limits:
        low, high = map(reports.score_text, limits)
        advice.append(
            f"So that a few far targets do not decide that score, it counts no value beyond {low} or {high}."
        )
    if found.ignored:
        rare = reports.listed([shown(label_text(label)) for label in found.ignored])
        if found.score.name == "accuracy":
            advice.append(
                f"It seldom finds the rare {rare}; --score balanced_accuracy would weigh all classes alike."
            )
        else:
            advice.append(
                f"The most accurate model seldom found {rare}, so classes are balanced; "
                "--score accuracy --class-weight none overrides this."
            )
    if found.error >= found.baseline > 0:
        return [*advice, "No setting does better than ignoring the inputs; check --target."]
    for name, edge in found.edges.items():
        value, factors = found.chosen[name], (1, 3, 10) if edge == "highest" else (1, 0.3, 0.1)
        if name == "epsilon" and edge == "lowest":
            factors = (1, 0.3, 0)
        further = ",".join(f"{value * factor:g}" for factor in factors)
        advice.append(
            f"The best {name} lies on the grid's edge: {value:g} is the {edge} tried. "
            f"To look beyond it, add {flag(name)} {further}"
        )
    return advice
