from typing import Any

import idsvmr
from idsvmr.cli.common.csv_output import plain_values, standard_output, write_columns
from idsvmr.cli.common.files import load_model
from idsvmr.cli.common.options import Json, Model, Where
from idsvmr.cli.common.selecting import ids_where
from idsvmr.cli.common.terminal import report


def rows(path: Model, where: Where = None, as_json: Json = False) -> None:
    """List the rows that a model holds, as CSV.

    Each has its id, its set (S: on the margin, E: past it, O: without influence) and its coefficient theta,
    which lies within ±C. Among several classes, theta is the row's largest in any pair.

    Examples:
      idsvmr rows sales.svm
      idsvmr rows sales.svm --where customer=1042
    """
    model = load_model(path)
    columns = _columns(model)
    if where:
        places = model.state.rows.places(ids_where(model, where))
        columns = {name: values[places] for name, values in columns.items()}
    if as_json:
        cells = zip(*map(plain_values, columns.values()), strict=True)
        report({"rows": [dict(zip(columns, row, strict=True)) for row in cells]}, (), as_json)
    else:
        write_columns(standard_output(), columns)


def _columns(model: "idsvmr.TableModel") -> dict[str, Any]:
    columns = {"id": model.ids_, "set": model.sets_, "theta": model.theta_}
    if (model.rows.weights != 1).any():
        columns["weight"] = model.rows.weights
    for name, values in model.rows.values():
        while name in columns:
            name += " (column)"
        columns[name] = values
    return columns
