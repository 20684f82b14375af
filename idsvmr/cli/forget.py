from typing import Annotated

from typer import Option, TyperException

from idsvmr.cli.common import reports
from idsvmr.cli.common.files import changing
from idsvmr.cli.common.options import Json, Model, Reading, Where
from idsvmr.cli.common.selecting import ids_listed, ids_where


def forget(
    path: Model,
    reading: Reading,
    ids: Annotated[list[str] | None, Option(metavar="3,7,10-20", help="Rows with these ids.")] = None,
    where: Where = None,
    rows: Annotated[
        str | None, Option(metavar="DATA", help="The rows of this file, found by key or else by their cells.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Unlearn rows, and remove them from the model file.

    The model becomes the one that would never have seen them. Nothing changes unless all are found.

    Examples:
      idsvmr forget sales.svm --where customer=1042
      idsvmr forget sales.svm --ids 3,7,10-20
      idsvmr forget sales.svm --rows february.csv
    """
    if sum(map(bool, (ids, where, rows))) != 1:
        raise TyperException("give one of --ids, --where and --rows.")
    with changing(path) as model:
        before = model.table_state
        if rows:
            key = model.settings.key
            model.forget(model.ids_of(reading.read(rows, model.kinds([key] if key else None))))
        else:
            model.forget(ids_where(model, where) if where else ids_listed(model, ",".join(ids or ())))
    reports.report_change(before, model.table_state, as_json)
