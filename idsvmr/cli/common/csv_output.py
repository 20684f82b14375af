"""CSV at full precision, whose text stays text in a spreadsheet."""

import csv
import io
import sys
from codecs import StreamWriter
from collections.abc import Iterable, Mapping
from typing import Any, TextIO

from idsvmr.base import number_text, spreadsheet_text

_ROWS_AT_ONCE = 20_000


def standard_output() -> TextIO:
    """CSV for a file or a pipe is UTF-8 whatever the console's code page, so that no label is lost."""
    if not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    return sys.stdout


def write_columns(file: TextIO | StreamWriter, columns: Mapping[str, Any]) -> None:
    write_rows(file, [map(spreadsheet_text, columns)])
    for start in range(0, len(next(iter(columns.values()))), _ROWS_AT_ONCE):
        parts = (_texts(each[start : start + _ROWS_AT_ONCE]) for each in columns.values())
        write_rows(file, zip(*parts, strict=True))


def write_rows(file: TextIO | StreamWriter, rows: Iterable[Iterable[str]]) -> None:
    """Write and flush in one piece."""
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    file.write(text.getvalue())
    file.flush()


def _texts(column: Any) -> list[str]:
    """Cells as text. Each distinct value is formatted only once, for speed."""
    import numpy as np
    import pandas as pd

    codes, distinct = pd.factorize(column)
    return np.array([*map(cell_text, plain_values(distinct)), ""], object)[codes].tolist()


def plain_values(column: Any) -> list[Any]:
    """Numbers, text, and None for a missing cell. Dates become ISO text."""
    import numpy as np
    import pandas as pd

    values = np.array(np.datetime_as_string(column, "auto") if column.dtype.kind == "M" else column, object)
    values[pd.isna(column)] = None
    return values.tolist()


def cell_text(value: Any) -> str:
    if isinstance(value, float):
        return number_text(value)
    return "" if value is None else spreadsheet_text(str(value))
