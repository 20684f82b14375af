from typing import TYPE_CHECKING, Annotated

from typer import Option

from idsvmr.base import folded, shown
from idsvmr.cli.common import reports
from idsvmr.cli.common.files import changing
from idsvmr.cli.common.options import DataFile, Json, Model, Reading
from idsvmr.cli.common.terminal import say

if TYPE_CHECKING:
    from idsvmr.io.table import Table
    from idsvmr.tables.model import TableModel


def add(
    path: Model,
    data: DataFile,
    reading: Reading,
    allow_repeats: Annotated[
        bool, Option("--allow-repeats", help="Add the rows even if they repeat a run of held ones.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Learn a file's rows.

    Columns are matched by name. If the model has a key, unchanged rows are skipped and changed ones replaced.

    Example:
      idsvmr add sales.svm february.csv
    """
    from idsvmr.tables.encoding.notes import blanks_in

    with changing(path) as model:
        before = model.table_state
        table = reading.read(data, model.kinds())
        reports.say_how_read(table)
        if model.settings.key is None and not allow_repeats:
            _check_no_repeat(model, table)
        model.partial_fit(table)
    _say_unknown_columns(model, table)
    added = model.rows.take(model.ids_ >= before.state.next_id)
    say(*blanks_in(model.encoder, added))
    counts, lines = reports.outcome_of(model)
    nothing = [] if model.outcome_.ids else ["Added no rows."]
    reports.report_change(before, model.table_state, as_json, *lines, *nothing, **counts)


def _check_no_repeat(model: "TableModel", table: "Table") -> None:
    from idsvmr.tables.matching import repeated_run

    rows = model.table_state.rows_of(table)
    if (start := repeated_run(model.rows, rows.labelled())) is not None:
        raise ValueError(
            f"from {table.where(rows.has_target.nonzero()[0][start])} the file repeats rows that the "
            "model holds, so nothing was added; pass --allow-repeats if they are new, or fit with --key if "
            "exports overlap"
        )


def _say_unknown_columns(model: "TableModel", table: "Table") -> None:
    known = set(map(folded, [*model.schema.names, *model.settings.ignore]))
    if unknown := [shown(name) for name in table.frame if folded(name) not in known]:
        say(f"Left out, as the model has no such column: {reports.listed(unknown)}.")
