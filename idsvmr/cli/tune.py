from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import idsvmr
from idsvmr.base import counted, declarations
from idsvmr.cli.common import reports
from idsvmr.cli.common.files import check_figure_output, check_model_output
from idsvmr.cli.common.flags import flag
from idsvmr.cli.common.options import DataFile, Fitting, Json, NewModel, Reading
from idsvmr.cli.common.terminal import progress_bar
from idsvmr.cli.common.workers import Workers
from idsvmr.tables.settings import TableSettings

if TYPE_CHECKING:
    from idsvmr.tables.tuning.search import Search

_REPORTED = ("error", "baseline", "edges", "rows", "folds", "grid", "tried")  # of a `Search`, in JSON
_Plot = Annotated[
    Path | None,
    Option(metavar="FIGURE", help="Where to draw the validation curves; by default NAME.tuning.png."),
]
_Folds = Annotated[int | None, Option(metavar="K", min=2, help="By default 10, or 5 beyond 500 rows.")]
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

    def fixed(self) -> TableSettings:
        return replace(self, C=None, epsilon=None, gamma=None).settings()

    def grid(self) -> dict[str, list[Any]]:
        given = {name: getattr(self, name) for name in ("C", "gamma", "epsilon")}
        return {name: _listed(name, text) for name, text in given.items() if text is not None}


def tune(
    data: DataFile,
    output: NewModel,
    options: _SearchOptions,
    workers: Workers,
    reading: Reading,
    plot: _Plot = None,
    folds: _Folds = None,
    sample: _Sample = 2000,
    exhaustive: _Exhaustive = False,
    as_json: Json = False,
) -> None:
    """Find the best C, gamma and epsilon by cross-validation, and fit a model with them.

    The default grid is wide, and follows the data. Scaling is fitted inside each fold.

    Examples:
      idsvmr tune houses.csv -o houses.svm
      idsvmr tune houses.csv -o houses.svm -C 1,10,100 --epsilon 0.05 --plot curves.pdf
    """
    from idsvmr.base import plots
    from idsvmr.tables.figures.curves import validation_curves
    from idsvmr.tables.schema import Schema
    from idsvmr.tables.roles import schema_of
    from idsvmr.tables.tuning.search import search

    check_model_output(output, data)
    plot = plot or output.with_suffix(".tuning.png")
    check_figure_output(plot, [data])
    if plot.resolve() == output.resolve():
        raise ValueError("the model and the figure need different names")
    settings, grid = options.fixed(), options.grid()
    table = reading.read(data, options.kinds())
    reports.say_how_read(table)
    rows = schema_of(table, settings).rows(table)
    with workers.in_use() as jobs, progress_bar() as show:
        found = search(
            rows,
            settings,
            grid,
            folds=folds,
            most_rows=sample,
            exhaustive=exhaustive,
            n_jobs=jobs,
            progress=show,
        )
        model = idsvmr.TableModel(**vars(found.settings))
        with model.progress(show):
            model.fit(table)
    model.save(output)
    plots.save(validation_curves(found), plot)
    counts, lines = reports.outcome_of(model)
    facts = counts | {"search": {name: getattr(found, name) for name in _REPORTED}, "figure": str(plot)}
    lines += ["", *_lines(found), f"The validation curves are in {plot}."]
    reports.report_model(model.table_state, as_json, *lines, notes=_advice(found), **facts)


def _listed(name: str, text: str) -> list[Any]:
    if text in declarations(TableSettings)[name].values.words:
        return [text]
    try:
        return [float(value) for value in text.split(",")]
    except ValueError:
        raise ValueError(f"{flag(name)} takes numbers with commas between them, not {text!r}") from None


def _lines(found: "Search") -> list[str]:
    error, baseline = found.error, found.baseline
    rmse, naive = (f"{each:,.0f}" if each >= 1000 else f"{each:.4g}" for each in (error, baseline))
    score = {
        "regression": f"The RMSE was {rmse}, against {naive} for predicting the mean",
        "classification": f"{error:.2%} of labels were wrong, against {baseline:.2%} for the commonest class",
    }[found.task]
    rows = counted(found.usable, "row")
    rows = rows if found.rows == found.usable else f"{found.rows:,} of the {rows} (see --sample)"
    tried = counted(len(found.tried), "setting")
    return [f"This is the best of {tried}, by {found.folds}-fold cross-validation on {rows}.", f"{score}."]


def _advice(found: "Search") -> list[str]:
    if found.error >= found.baseline > 0:
        return ["No setting does better than ignoring the inputs; check --target."]
    advice = []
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
