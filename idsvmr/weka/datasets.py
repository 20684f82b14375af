"""Write any table that idsvmr reads as an ARFF file that is ready for Weka's windows and experiments."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from idsvmr.base import number_text, shown
from idsvmr.io.table import Table
from idsvmr.tables.roles import schema_of
from idsvmr.tables.schema import is_identifier
from idsvmr.tables.settings import TableSettings

_EPOCH = pd.Timestamp(0)
_ESCAPES = str.maketrans({"\\": r"\\", "'": r"\'", "\n": r"\n", "\r": r"\r", "\t": r"\t", "%": r"\%"})


def name_of(path: Path) -> str:
    return re.sub(r"\.gz$", "", path.name, flags=re.IGNORECASE).rsplit(".", 1)[0]


def diabetes() -> Table:
    """Efron, Hastie, Johnstone and Tibshirani's set, which comes with scikit-learn."""
    from sklearn.datasets import load_diabetes

    frame = load_diabetes(as_frame=True, scaled=False).frame
    return Table(frame, np.ones(len(frame)), np.arange(len(frame)) + 1)


def learnable(table: Table, target: str | None, ignore: Sequence[str]) -> Table:
    """The columns that `idsvmr fit` would learn from, in a form that every Weka learner takes.

    The target comes last, where Weka's experiments look for it. Dates become days since 1970. The notes
    name the columns that were left out unasked.
    """
    frame, settings = table.frame, TableSettings(target=target, ignore=tuple(ignore))
    *inputs, last = schema_of(table, settings).columns
    columns, notes = {}, []
    for name, kind, _ in inputs:
        if kind == "nominal" and is_identifier(frame[name].nunique(), frame[name].count()):
            notes.append(f"Column {shown(name)} looks like an identifier or free text, and is left out.")
        else:
            columns[name] = (frame[name] - _EPOCH) / pd.Timedelta(days=1) if kind == "date" else frame[name]
    columns[last.name] = frame[last.name]
    if last.role == "class" and last.kind == "numeric":
        columns[last.name] = frame[last.name].map(number_text, na_action="ignore")
    return replace(table, frame=pd.DataFrame(columns), notes=tuple(notes))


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
