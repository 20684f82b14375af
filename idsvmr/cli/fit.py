import shlex
from pathlib import Path
from typing import Any

import idsvmr
from idsvmr.base import shown
from idsvmr.cli.common import reports
from idsvmr.cli.common.files import check_model_output, working
from idsvmr.cli.common.options import DataFile, Fitting, Json, NewModel, Reading
from idsvmr.cli.common.reports import score_text
from idsvmr.cli.common.terminal import progress_bar


def fit(data: DataFile, output: NewModel, fitting: Fitting, reading: Reading, as_json: Json = False) -> None:
    """Fit a new model to a file.

    Numbers are scaled, blanks are filled in, and ids and the column that dates the rows are set aside. The
    report ends with a leave-one-out score, if that is quick. The model file contains the rows that it learns.

    Examples:
      idsvmr fit houses.csv -o houses.svm
      idsvmr fit orders.xlsx -o orders.svm --target total --key order --keep customer
      idsvmr fit iris.arff -o iris.svm -C 20 --gamma 0.5
    """
    check_model_output(output, data)
    model = idsvmr.TableModel(**vars(fitting.settings()))
    table = reading.read(data, fitting.kinds())
    reports.say_how_read(table)
    with working(model):
        model.fit(table)
    model.save(output)
    counts, lines = reports.outcome_of(model)
    hints = reports.hints_on(model.table_state, fitting.given(), fitting.task is not None)
    figures, verdict = _left_out(model, output)
    reports.report_model(
        model.table_state, as_json, *lines, notes=hints, verdict=verdict, loo=figures, **counts
    )


def _left_out(model: "idsvmr.TableModel", path: Path) -> tuple[dict[str, Any] | None, list[str]]:
    """The leave-one-out figures, and lines on them."""
    from idsvmr.tables.evaluation import evaluate, is_cheap_to_leave_out
    from idsvmr.tables.timing import time_column

    if not is_cheap_to_leave_out(model.table_state):
        return None, [f"To score it, run: idsvmr evaluate {shlex.quote(str(path))} --loo"] * (
            len(model.rows) > 2
        )
    with progress_bar() as show:
        figures, notes = evaluate(model.table_state, progress=show)
    if model.rows.classifies:
        own, naive, balanced = (
            score_text(figures[f"{it}accuracy"], True) for it in ("", "baseline_", "balanced_")
        )
        line = (
            f"accuracy {own} (balanced {balanced}), against {naive} for always guessing the commonest class"
        )
    else:
        own, naive = score_text(figures["rmse"]), score_text(figures["baseline_rmse"])
        line = f"RMSE {own}, against {naive} for always guessing the mean"
    caveat = []
    if timed := time_column(model.rows, model.settings.time):
        caveat = [f"Later rows may do worse than the score below; tune tests forward in {shown(timed[0])}."]
    return figures, [*caveat, f"Leave-one-out {line}.", *notes]
