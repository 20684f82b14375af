"""Write any table that idsvmr reads as an ARFF file that is ready for Weka's windows and experiments."""

import re
import sys
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from idsvmr.base import Message, Option, number_text, shown
from idsvmr.io.table import Table
from idsvmr.tables.encoding.labels import labellings_of
from idsvmr.tables.roles import schema_of
from idsvmr.tables.rows import SET_ASIDE, TableRows
from idsvmr.tables.schema import find
from idsvmr.tables.settings import TableSettings

_EPOCH = pd.Timestamp(0)
_ESCAPES = str.maketrans({"\\": r"\\", "'": r"\'", "\n": r"\n", "\r": r"\r", "\t": r"\t", "%": r"\%"})


def name_of(path: Path) -> str:
    return re.sub(r"\.gz$", "", path.name, flags=re.IGNORECASE).rsplit(".", 1)[0]


def diabetes() -> Table:
    """Efron, Hastie, Johnstone and Tibshirani's set, which comes with scikit-learn."""
    from sklearn.datasets import load_diabetes

    frame = load_diabetes(as_frame=True, scaled=False).frame
    return Table(frame, np.ones(len(frame)), np.arange(len(frame)) + 1, is_declared=True)


def learnable(table: Table, target: str | None, ignore: Sequence[str], forced: Sequence[str] = ()) -> Table:
    """The columns that `idsvmr fit` would learn from, in a form that every Weka learner takes.

    An ARFF file's attributes were chosen by its maker, so all stay. So do those that are ``forced``.
    The target comes last, where Weka's experiments look for it. Dates become days since 1970. The notes say
    what was left out unasked.
    """
    settings = TableSettings(target=target, ignore=tuple(ignore), input=tuple(forced))
    schema = schema_of(table, settings)
    *inputs, last = schema.columns
    if table.is_declared:
        columns, notes = {each.name: table.frame[each.name] for each in inputs}, list[str]()
    else:
        columns, notes = _inputs(schema.rows(table), {find(name, schema.names) for name in forced})
    columns = {name: _in_days(cells) if cells.dtype.kind == "M" else cells for name, cells in columns.items()}
    columns[last.name] = table.frame[last.name]
    if last.role == "class" and last.kind == "numeric":
        columns[last.name] = columns[last.name].map(number_text, na_action="ignore")
    return replace(table, frame=pd.DataFrame(columns), notes=tuple(notes))


def _inputs(rows: TableRows, forced: Collection[str]) -> tuple[dict[str, pd.Series], list[str]]:
    frame, labellings = rows.to_frame(), labellings_of(rows.labelled(), forced, most_inputs=sys.maxsize)
    columns, notes = {}, list[str]()
    for i, (name, _, role) in enumerate(rows.columns[:-1]):
        labelling = labellings.get(i)
        if role in SET_ASIDE:
            finding = f" {'counts or identifies' if role == 'id' else 'dates'} the rows, and is left out"
        elif labelling is None or not labelling.left_out:
            columns[name] = frame[name]
            continue
        elif labelling.labels:
            columns[name] = frame[name].cat.set_categories(labelling.labels)
            finding = f": only the {len(labelling.labels):,} labels that recur are kept"
        else:
            finding = " looks like an identifier or free text, and is left out"
        notes.append(Message(f"Column {shown(name)}{finding}; ", Option("input", name), " overrides this."))
    return columns, notes


def _in_days(dates: pd.Series) -> pd.Series:
    return (dates - _EPOCH) / pd.Timedelta(days=1)


def with_scaled_target(frame: pd.DataFrame) -> pd.DataFrame:
    """As in the paper, so that errors are shares of the target's range."""
    target = frame.iloc[:, -1]
    scaled = frame.copy()
    scaled[target.name] = (target - target.min()) / ((target.max() - target.min()) or 1.0)
    return scaled


def write_arff(path: Path, table: Table) -> None:
    """The relation is named after the file, because Weka's tests pool the results of equal names."""
    declarations, columns = zip(*(_attribute(table.frame[name]) for name in table.frame), strict=True)
    with open(path, "w", encoding="utf-8") as file:
        print(f"@relation {_quoted(path.stem)}", *declarations, "@data", sep="\n", file=file)
        for *cells, weight in zip(*columns, table.weights.tolist(), strict=True):
            file.write(",".join(cells) + ("\n" if weight == 1 else f",{{{weight!r}}}\n"))


def _attribute(column: pd.Series) -> tuple[str, list[str]]:
    if column.dtype.kind == "f":
        kind, cells = "numeric", [repr(value) for value in column.tolist()]
    elif column.dtype.kind == "M":
        kind = "date \"yyyy-MM-dd'T'HH:mm:ss.SSS\""
        cells = np.datetime_as_string(column.to_numpy(), "ms").tolist()
    else:
        nominal = column.astype("category").cat
        labels = [_quoted(str(label)) for label in nominal.categories]
        kind, cells = "{" + ",".join(labels) + "}", np.array([*labels, "?"], object)[nominal.codes].tolist()
    cells = ["?" if missing else cell for cell, missing in zip(cells, column.isna(), strict=True)]
    return f"@attribute {_quoted(str(column.name))} {kind}", cells


def _quoted(text: str) -> str:
    return f"'{text.translate(_ESCAPES)}'"
