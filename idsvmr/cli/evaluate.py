from typing import Annotated, Any

from typer import Argument, Option, TyperException

from idsvmr.base import counted
from idsvmr.cli.common.files import load_model, working
from idsvmr.cli.common.options import Json, Model, Reading
from idsvmr.cli.common.reports import say_how_read
from idsvmr.cli.common.terminal import aligned, report, say

_NAMES = {
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R²",
    "baseline_rmse": "RMSE of the mean",
    "accuracy": "accuracy",
    "baseline_accuracy": "accuracy of the commonest class",
}


def evaluate(
    path: Model,
    reading: Reading,
    data: Annotated[str | None, Argument(metavar="DATA", help="A file that has the target.")] = None,
    loo: Annotated[
        bool, Option("--loo", help="Leave one out: predict each held row by the model without it.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Score a model on a file, or on its own rows by leaving each out.

    The scores stand beside those of always guessing the held rows' mean, or their commonest class.

    Examples:
      idsvmr evaluate sales.svm march.csv
      idsvmr evaluate sales.svm --loo
    """
    if loo == (data is not None):
        raise TyperException("give either DATA or --loo.")
    from idsvmr.tables.scoring import SCORES

    model = load_model(path)
    given, wanted = model.rows, {*model.encoder.needed, model.schema.target}
    if data is not None:
        say_how_read(table := reading.read(data, model.kinds(wanted)))
        given = model.schema.rows(table, only=wanted)
        say(*model.encoder.warnings_for(given))
    rows = given.labelled()
    weights = model.encoder.weights(rows)
    if not (scored := weights > 0).any():
        raise ValueError(f"no row has a value of {model.schema.target!r} to score against")
    with working(model):
        predicted = model.loo_predict() if loo else model.predict(rows)
    facts = {"rows": int(scored.sum()), "skipped": len(given) - int(scored.sum())}
    facts |= SCORES[rows.task](model.state, rows.y[scored], predicted[scored], weights[scored])
    report(facts, _lines(facts), as_json)


def _lines(facts: dict[str, Any]) -> list[str]:
    figures = [(name, facts[key]) for key, name in _NAMES.items() if facts.get(key) is not None]
    lines = aligned([("rows", f"{facts['rows']:,}"), *figures])
    if facts["skipped"]:
        lines.append(f"Skipped {counted(facts['skipped'], 'row')} with no target, a wild one or no weight.")
    if confusion := facts.get("confusion"):
        heading = ("actual \\ predicted", *next(iter(confusion.values())))
        lines += ["", *aligned([heading, *((label, *row.values()) for label, row in confusion.items())])]
    return lines
