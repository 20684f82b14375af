from typing import Annotated, Any

from typer import Argument, Option, TyperException

from idsvmr.base import counted
from idsvmr.cli.common.files import load_model
from idsvmr.cli.common.options import Json, Model, Reading
from idsvmr.cli.common.reports import say_how_read, score_text
from idsvmr.cli.common.terminal import aligned, progress_bar, report, say

_NAMES = {
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R²",
    "baseline_rmse": "RMSE of the mean",
    "accuracy": "accuracy",
    "baseline_accuracy": "accuracy of the commonest class",
    "balanced_accuracy": "balanced accuracy",
    "auc": "AUC",
}


def evaluate(
    path: Model,
    reading: Reading,
    data: Annotated[str | None, Argument(metavar="DATA", help="A file that has the target.")] = None,
    loo: Annotated[
        bool,
        Option("--loo", help="Leave one out: predict each held row by the model without it or its copies."),
    ] = False,
    as_json: Json = False,
) -> None:
    """Score a model on a file, or on its own rows by leaving each out.

    The scores stand beside those of always guessing the held rows' mean, or their commonest class. Classes
    also get each one's recall, the mean of those (balanced accuracy), and the area under the ROC curve.

    Examples:
      idsvmr evaluate sales.svm march.csv
      idsvmr evaluate sales.svm --loo
    """
    if loo == (data is not None):
        raise TyperException("give either DATA or --loo.")
    from idsvmr.tables import evaluation
    from idsvmr.tables.encoding.notes import warnings_for
    from idsvmr.tables.schema import has_column

    model, rows = load_model(path), None
    if data is not None:
        wanted, weighing = {*model.encoder.needed, model.schema.target}, model.schema.named("weight")
        say_how_read(table := reading.read(data, model.kinds({*wanted, *weighing})))
        wanted.update(name for name in weighing if has_column(list(table.frame), name))
        rows = model.schema.rows(table, only=wanted)
        say(*warnings_for(model.encoder, rows))
    with progress_bar() as show:
        figures, notes = evaluation.evaluate(model.table_state, rows, show)
    report(figures | {"notes": notes}, _lines(figures) + [""] * bool(notes) + notes, as_json)


def _lines(facts: dict[str, Any]) -> list[str]:
    figures = [(name, facts[key]) for key, name in _NAMES.items() if facts.get(key) is not None]
    lines = aligned([("rows", f"{facts['rows']:,}"), *figures])
    if facts["skipped"]:
        lines.append(f"Skipped {counted(facts['skipped'], 'row')} with no target or no weight.")
    if confusion := facts.get("confusion"):
        recalls = {label: score_text(each, is_share=True) for label, each in facts["recall"].items()}
        heading = ("actual \\ predicted", *next(iter(confusion.values())), "recall")
        body = ((label, *row.values(), recalls.get(label, "")) for label, row in confusion.items())
        lines += ["", *aligned([heading, *body])]
    return lines
