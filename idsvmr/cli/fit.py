import re

import idsvmr
from idsvmr.base import declarations, shown
from idsvmr.cli.common import reports
from idsvmr.cli.common.files import check_model_output, working
from idsvmr.cli.common.flags import flag
from idsvmr.cli.common.options import DataFile, Fitting, Json, NewModel, Reading
from idsvmr.settings import Settings

_ID_NAME = re.compile(r"(?i:(.*[ _.-])?(id|key|no|nr)|index|row|column1)|.*[a-z]I[Dd]")
_FEW_VALUES = 10  # a target with no more distinct whole numbers may be classes


def fit(data: DataFile, output: NewModel, fitting: Fitting, reading: Reading, as_json: Json = False) -> None:
    """Fit a new model to a file.

    Inputs and a numeric target are scaled to [0, 1]. The model file contains the rows that it learns.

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
    reports.report_model(model.table_state, as_json, *lines, notes=_hints(model, fitting), **counts)


def _hints(model: "idsvmr.TableModel", fitting: Fitting) -> list[str]:
    """On options that did nothing, and numbers that may be no quantities."""
    import numpy as np

    rows, targets = model.rows, "classes" if model.state.formulation.has_labels else "a numeric target"
    unused = (fitting.given().keys() & declarations(Settings)) - model.state.settings.parameters.keys()
    hints = [f"{flag(name)} has no effect on {targets}." for name in sorted(unused)]
    for (name, kind, role), cells in zip(rows.columns, rows.cells, strict=True):
        if kind != "numeric" or len(cells) < 2 * _FEW_VALUES or (cells != cells.round()).any():
            continue
        if role == "input" and _ID_NAME.fullmatch(name):
            hints.append(
                f"Column {shown(name)} is learned from; if it is an identifier, use --key or --keep."
            )
        if role == "target" and not fitting.task and 1 < len(np.unique(cells)) <= _FEW_VALUES:
            hints.append(f"If the few values of {shown(name)} stand for classes, use --task classification.")
    return hints
