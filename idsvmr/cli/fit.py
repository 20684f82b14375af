import re
from typing import TYPE_CHECKING

from idsvmr.cli.common import reports
from idsvmr.cli.common.files import check_model_output, working
from idsvmr.cli.common.options import Data, Fitting, Json, NewModel, Reading
from idsvmr.cli.common.terminal import report

if TYPE_CHECKING:
    from idsvmr.tables.rows import TableRows

_ID_NAME = re.compile(r"(?i:(.*[ _.-])?(id|key|no|nr)|index|row|column1)|.*[a-z]I[Dd]")
_FEW_VALUES = 10


def fit(data: Data, output: NewModel, fitting: Fitting, reading: Reading, as_json: Json = False) -> None:
    """Fit a new model to a file.

    Inputs and a numeric target are scaled to [0, 1]. The model file contains the rows that it learns.

    Examples:
      idsvmr fit houses.csv -o houses.svm
      idsvmr fit orders.xlsx -o orders.svm --target total --key order --keep customer
      idsvmr fit iris.arff -o iris.svm -C 20 --gamma 0.5
    """
    from idsvmr.tables.model import TableModel

    check_model_output(output, data)
    model = TableModel(**vars(fitting.settings()))
    table = reading.read(data, fitting.kinds())
    reports.say_how_read(table)
    with working(model):
        model.fit(table)
    model.save(output)
    notes = reports.model_notes(model.held) + _hints(model.rows, fitting)
    facts = reports.model_facts(model.held) | reports.intake_facts(model.intake_) | {"notes": notes}
    report(facts, reports.model_lines(model.held) + reports.intake_lines(model.intake_) + notes, as_json)


def _hints(rows: "TableRows", fitting: Fitting) -> list[str]:
    """On options that did nothing, and numbers that may be no quantities."""
    import numpy as np

    from idsvmr.io.table import shown

    hints = ["--epsilon has no effect on classes."] if rows.classifies and fitting.epsilon is not None else []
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
