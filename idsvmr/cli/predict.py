import codecs
import csv
from pathlib import Path
from typing import Annotated

from typer import Option

import idsvmr
from idsvmr.base import folded, spreadsheet_text
from idsvmr.cli.common.csv_output import plain_values, standard_output, write_columns
from idsvmr.cli.common.files import check_output, load_model, working
from idsvmr.cli.common.options import DataFile, Json, Model, Reading
from idsvmr.cli.common.reports import say_how_read
from idsvmr.cli.common.terminal import report, say

_HEADING = "prediction"


def predict(
    path: Model,
    data: DataFile,
    reading: Reading,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="Write to this CSV file.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Predict each row of a file.

    The result is CSV, with a row for each of the file's. The file need not have the target. Its key and kept
    columns, if it has them, are repeated before the column "prediction".

    Examples:
      idsvmr predict sales.svm march.csv
      idsvmr predict sales.svm march.csv -o forecast.csv
    """
    from idsvmr.tables.encoding.notes import warnings_for

    model = load_model(path)
    stored = [name for name, _, role in model.schema.columns if role in ("key", "keep") and name != _HEADING]
    if output == Path("-"):
        output = None
    if output:
        _check_output(output, [path, data], stored, as_json)
    table = reading.read(data, model.kinds(model.encoder.needed))
    stored = [name for name in stored if folded(name) in map(folded, table.frame)]
    rows = model.schema.rows(table, only={*model.encoder.needed, *stored})
    say_how_read(table)
    say(*warnings_for(model.encoder, rows))
    with working(model):
        columns = {name: values for name, values in rows.values() if name in stored}
        columns[_HEADING] = model.predict(rows)
    if as_json:
        report({name: plain_values(values) for name, values in columns.items()}, (), as_json)
    elif output:
        with idsvmr.storage.replacing(output) as file:
            write_columns(codecs.getwriter("utf-8")(file), columns)
    else:
        write_columns(standard_output(), columns)


def _check_output(output: Path, inputs: list[str | Path], stored: list[str], as_json: bool) -> None:
    def holds_predictions(path: Path) -> bool:
        with path.open(encoding="utf-8", errors="replace") as file:
            *others, last = next(csv.reader([file.readline(100_000)])) or [""]
        return last == _HEADING and set(others) <= set(map(spreadsheet_text, stored))

    check_output(output, inputs, "a file of predictions", holds_predictions)
    if as_json or output.suffix.lower() in (".xlsx", ".xls", ".arff", ".gz", ".json"):
        raise ValueError("-o writes CSV, so give it a name that ends in .csv, and leave out --json")
