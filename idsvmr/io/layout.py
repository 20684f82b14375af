"""Find the table among the rows of a CSV file or a sheet: its header, its body, and what is neither."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idsvmr.base import Option, counted, folded, shown
from idsvmr.io import dates
from idsvmr.io.cells import MISSING_NUMBER, ColumnReader
from idsvmr.io.numerals import ANY_NUMBER
from idsvmr.io.source import look_ahead
from idsvmr.io.summaries import check_no_summary
from idsvmr.io.table import Table, TableError, check_shape
from idsvmr.io.times import TIME

NumberedRow = tuple[int, list[str]]  # a row's line and its cells
SAMPLE_ROWS = 50

_HEADER, _SEPARATOR = Option("header"), Option("separator")
_Body = tuple[NDArray[Any], NDArray[np.int64]]  # stripped text, rows by columns; and each row's line


class Layout:
    """Turns batches of records into tables. Creating one reads ahead until the header is found."""

    def __init__(self, batches: Iterator[list[NumberedRow]], reader: ColumnReader):
        self.reader = reader
        self.options = reader.options
        self.unit = reader.unit
        head, self.batches = look_ahead(filter(None, map(self._kept, batches)), self._shows_header)
        sample = self._sample(head)
        self.header_line, self.header = self._find_header(sample)  # line 0 if the file has none
        self._check_header(sample)
        self.names = self._names()
        if self.header_line > sample[0][0]:
            reader.note(f"The header is {self.unit} {self.header_line}; a title above is skipped.")
        self.empty_columns: set[int] = set()  # those with neither a name nor values

    def whole(self) -> Table:
        bodies, rows = [], 0
        for cells, lines in map(self._body, self.batches):
            bodies.append((cells, lines))
            check_shape(rows := rows + len(lines), len(self.names))
        return self._table(bodies, first=True)

    def stream(self) -> Iterator[Table]:
        bodies = ((cells, lines) for cells, lines in map(self._body, self.batches) if len(lines))
        return (self._table([body], first=i == 0) for i, body in enumerate(bodies))

    def _kept(self, batch: list[NumberedRow]) -> list[NumberedRow]:
        check_shape(0, max((len(cells) for _, cells in batch), default=0))
        skipped = set(self.options.skip_row)
        return [record for record in batch if record[0] not in skipped and "".join(record[1]).strip()]

    def _sample(self, head: list[list[NumberedRow]]) -> list[NumberedRow]:
        """The first rows (from the header, if its line is given), stripped, less trailing empty cells."""
        records = (record for record in chain(*head) if record[0] >= (self.options.header or 0))
        sample = [(line, [cell.strip() for cell in cells]) for line, cells in islice(records, SAMPLE_ROWS)]
        for _, cells in sample:
            while not cells[-1]:
                cells.pop()
        return sample

    def _shows_header(self, head: list[list[NumberedRow]]) -> bool:
        """Tell whether a pipe has given enough rows: a likely header, and a row of data that fits it."""
        sample = self._sample(head)
        if len(sample) in (0, SAMPLE_ROWS) or self.options.header is not None:
            return bool(sample)
        (line, names), (last_line, last) = self._find_header(sample), sample[-1]
        return last_line > line and len(last) <= len(names) and (len(names) > 1 or _is_value(last[0]))

    def _find_header(self, sample: list[NumberedRow]) -> NumberedRow:
        line = self.options.header
        if line and (not sample or sample[0][0] != line):
            raise TableError(_HEADER, f" names {self.unit} {line}, which is empty or not in the file")
        if not sample:
            raise TableError("the file is empty")
        # The second widest, so that one overlong row does not make titles of all the others.
        width = sorted(len(cells) for _, cells in sample)[-2:][0]
        if line == 0:
            return 0, [""] * max(len(cells) for _, cells in sample)
        start = 0
        while line is None and start + 1 < len(sample) and _is_title(sample[start:], width):
            start += 1
        return sample[start]

    def _check_header(self, sample: list[NumberedRow]) -> None:
        """Refuse a header that may be data: it has numbers, dates or times, and no word is above one."""
        line, names = self.header_line, self.header
        below = (pair for at, cells in sample if at > line for pair in zip(names, cells, strict=False))
        above_values = (name for name, cell in below if _is_value(cell) and name not in MISSING_NUMBER)
        if self.options.header is None and any(map(_is_value, names)) and all(map(_is_value, above_values)):
            cause = f"{self.unit} {line} looks like data, not column names"
            advice = " if the file has no header, or ", _HEADER, " with the header's line, or check "
            raise TableError(cause, "; pass ", Option("header", 0), *advice, _SEPARATOR)
        line, cells = line + 1, dict(sample).get(line + 1, [])
        if len(names) > 1 and cells and not "".join(cells).strip("-–—"):  # these would pass for missing
            cause = f"{self.unit} {line} looks like units or a rule"
            raise TableError(cause, "; pass ", Option("skip_row", line))

    def _names(self) -> list[str]:
        names = [" ".join(name.split()) or f"column{i}" for i, name in enumerate(self.header, 1)]
        if (repeated := pd.Index(map(folded, names)).duplicated()).any():
            cause = f"{self.unit} {self.header_line}: two columns are named {shown(names[repeated.argmax()])}"
            raise TableError(cause, "; rename one, or pass ", _HEADER, " with the header's line")
        self.reader.check_names(names)
        return names

    def _body(self, batch: list[NumberedRow]) -> _Body:
        width = len(self.names)
        batch = [record for record in batch if record[0] > self.header_line]
        rows = [cells if len(cells) == width else self._fitted(line, cells) for line, cells in batch]
        cells = np.strings.strip(np.array(rows, dtype=np.dtypes.StringDType()).reshape(-1, width))
        lines = np.array([line for line, _ in batch], dtype=np.int64)
        if width > 1 and (repeats := (cells == np.array(self.header, cells.dtype)).all(axis=1)).any():
            line = int(lines[repeats.argmax()])
            raise TableError(f"{self.unit} {line} repeats the header; pass ", Option("skip_row", line))
        return cells, lines

    def _fitted(self, line: int, cells: list[str]) -> list[str]:
        width, is_sheet = len(self.names), self.unit == "row"  # a sheet omits a row's trailing empty cells
        if "".join(cells[width:]).strip() or (len(cells) < width and not is_sheet):
            cause = f"{self.unit} {line} has {counted(len(cells), 'cell')} where the header has {width}"
            suspects = (_HEADER,) if is_sheet else (_HEADER, " and ", _SEPARATOR)
            raise TableError(cause, "; correct it, pass ", Option("skip_row", line), ", or check ", *suspects)
        return cells[:width] + [""] * (width - len(cells))

    def _table(self, bodies: Sequence[_Body], first: bool) -> Table:
        lines = np.concatenate([lines for _, lines in bodies])

        def column(i: int) -> NDArray[Any]:
            return np.concatenate([cells[:, i] for cells, _ in bodies])

        unnamed = [i for i, name in enumerate(self.header) if not name and self.header_line]
        if first:
            self.empty_columns = {i for i in unnamed if (column(i) == "").all()}
        for i in self.empty_columns:
            if (filled := column(i) != "").any():
                line = lines[filled.argmax()]
                raise TableError(f"{self.unit} {line} has a value in a column without a name")
        used = [i for i in range(len(self.names)) if i not in self.empty_columns]
        frame = pd.DataFrame(self.reader.read(((self.names[i], column(i)) for i in used), lines), copy=False)
        table = Table(frame, np.ones(len(lines)), lines, tuple(self.reader.notes), self.unit)
        if not self.options.keep_totals:
            check_no_summary(table, complete=first)
        return table


def _is_title(records: list[NumberedRow], width: int) -> bool:
    """Tell whether the first of two or more records is a title, above a table of ``width`` columns."""
    line, cells = records[0]
    if cells[0].startswith("#") and len(cells) != width:
        return True
    blank_follows = records[1][0] > line + 1
    if width == 1 and len(cells) == 1:  # one column: a title has a blank line, a name and a value below it
        below = [_is_value(row[0]) or row[0] in MISSING_NUMBER for _, row in records[1:3]]
        return blank_follows and below == [False, True] and _is_value(records[2][1][0])
    return len(cells) < width and (blank_follows or 2 * sum(map(bool, cells)) <= width)


def _is_value(text: str) -> bool:
    return bool(ANY_NUMBER.fullmatch(text) or dates.match(text) or TIME.fullmatch(text))
