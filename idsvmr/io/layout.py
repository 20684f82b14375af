"""Find the table among the rows of a CSV file or a sheet: its header, its body, and what is neither."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idsvmr.base.options import Option
from idsvmr.io.cells import MISSING_NUMBER, ColumnReader
from idsvmr.io.dates import is_date
from idsvmr.io.numerals import ANY_NUMBER
from idsvmr.io.source import look_ahead
from idsvmr.io.summaries import check_no_summary
from idsvmr.io.table import ReadOptions, Table, TableError, check_shape, folded, shown

Record = tuple[int, list[str]]  # a row's line and its cells
SAMPLE_ROWS = 50

_HEADER, _SEPARATOR = Option("header"), Option("separator")


class _Body(NamedTuple):
    cells: NDArray[Any]  # rows by columns, of stripped text
    lines: NDArray[np.int64]


@dataclass(frozen=True)
class _Header:
    line: int  # 0 if the file has none
    names: list[str]
    has_title: bool = False


class Layout:
    """Turns batches of records into tables. The first batches are read at once, to find the header."""

    def __init__(self, batches: Iterator[list[Record]], reader: ColumnReader, *, short_rows: bool = False):
        self.reader = reader
        self.options = reader.options
        self.unit = reader.unit
        self.short_rows = short_rows  # a sheet leaves out a row's trailing empty cells; a CSV file does not
        head, self.batches = look_ahead(filter(None, map(self._wanted, batches)), self._shows_header)
        sample = _sample(head, self.options)
        self.header = self._header(sample)
        self._check_header(sample)
        self._check_no_dashes(sample)
        self.names = self._names()
        self.margins: set[int] = set()  # columns with neither a name nor values

    def whole(self) -> Table:
        bodies, rows = [], 0
        for body in map(self._body, self.batches):
            bodies.append(body)
            rows += len(body.lines)
            check_shape(rows, len(self.names))
        return self._table(bodies, first=True)

    def stream(self) -> Iterator[Table]:
        first = True
        for body in map(self._body, self.batches):
            if len(body.lines):
                yield self._table([body], first)
                first = False

    def _wanted(self, batch: list[Record]) -> list[Record]:
        check_shape(0, max((len(cells) for _, cells in batch), default=0))
        skipped = set(self.options.skip_row)
        return [record for record in batch if record[0] not in skipped and "".join(record[1]).strip()]

    def _shows_header(self, head: list[list[Record]]) -> bool:
        sample = _sample(head, self.options)
        if len(sample) == SAMPLE_ROWS or not sample:
            return bool(sample)
        if self.options.header is not None:
            return True
        header = self._header(sample)
        last_line, last = sample[-1]
        fits = last_line > header.line and len(last) <= len(header.names)
        return fits and (len(header.names) > 1 or _is_value(last[0]))

    def _header(self, sample: list[Record]) -> _Header:
        line = self.options.header
        if line and (not sample or sample[0][0] != line):
            raise TableError(_HEADER, f" names {self.unit} {line}, which is empty or not in the file")
        if not sample:
            raise TableError("the file is empty")
        # The second widest, so that one overlong row does not make titles of all the others.
        width = sorted(len(cells) for _, cells in sample)[-2:][0]
        if line == 0:
            return _Header(0, [""] * max(len(cells) for _, cells in sample))
        start = 0
        while line is None and start + 1 < len(sample) and _is_title(sample[start:], width):
            start += 1
        return _Header(*sample[start], has_title=start > 0)

    def _check_header(self, sample: list[Record]) -> None:
        """Refuse a header that may be a row of data: it has values, and no word that stands over a value."""
        line, names = self.header.line, self.header.names
        if self.options.header is not None or not any(map(_is_value, names)):
            return
        below = (pair for at, cells in sample if at > line for pair in zip(names, cells, strict=False))
        if not any(
            _is_value(cell) and not _is_value(name) and name not in MISSING_NUMBER for name, cell in below
        ):
            cause = f"{self.unit} {line} looks like data, not column names"
            advice = " if the file has no header, or ", _HEADER, " with the header's line, or check "
            raise TableError(cause, "; pass ", Option("header", 0), *advice, _SEPARATOR)

    def _check_no_dashes(self, sample: list[Record]) -> None:
        """A row of units that are all "-" would pass for a row of missing cells."""
        line = self.header.line + 1
        cells = dict(sample).get(line, [])
        if len(self.header.names) > 1 and cells and not "".join(cells).strip("-–—"):
            raise TableError(
                f"{self.unit} {line} looks like units or a rule; pass ", Option("skip_row", line)
            )

    def _names(self) -> list[str]:
        names = [" ".join(name.split()) or f"column{i}" for i, name in enumerate(self.header.names, 1)]
        if (repeated := pd.Index(map(folded, names)).duplicated()).any():
            cause = f"{self.unit} {self.header.line}: two columns are named {shown(names[repeated.argmax()])}"
            raise TableError(cause, "; rename one, or pass ", _HEADER, " with the header's line")
        self.reader.check_names(names)
        if self.header.has_title:
            self.reader.note(f"The header is {self.unit} {self.header.line}; a title above is skipped.")
        return names

    def _body(self, batch: list[Record]) -> _Body:
        width = len(self.names)
        batch = [record for record in batch if record[0] > self.header.line]
        rows = [cells if len(cells) == width else self._fitted(line, cells) for line, cells in batch]
        cells = np.strings.strip(np.array(rows, dtype=np.dtypes.StringDType()).reshape(-1, width))
        lines = np.array([line for line, _ in batch], dtype=np.int64)
        if width > 1 and (repeats := (cells == np.array(self.header.names, cells.dtype)).all(axis=1)).any():
            line = int(lines[repeats.argmax()])
            raise TableError(f"{self.unit} {line} repeats the header; pass ", Option("skip_row", line))
        return _Body(cells, lines)

    def _fitted(self, line: int, cells: list[str]) -> list[str]:
        width = len(self.names)
        if "".join(cells[width:]).strip() or (len(cells) < width and not self.short_rows):
            count = f"{len(cells)} cell{'s' * (len(cells) > 1)}"
            cause = f"{self.unit} {line} has {count} where the header has {width}"
            suspects = (_HEADER,) if self.short_rows else (_HEADER, " and ", _SEPARATOR)
            raise TableError(cause, "; correct it, pass ", Option("skip_row", line), ", or check ", *suspects)
        return cells[:width] + [""] * (width - len(cells))

    def _table(self, bodies: Sequence[_Body], first: bool) -> Table:
        lines = np.concatenate([body.lines for body in bodies])

        def column(i: int) -> NDArray[Any]:
            return np.concatenate([body.cells[:, i] for body in bodies])

        unnamed = [i for i, name in enumerate(self.header.names) if not name and self.header.line]
        if first:
            self.margins = {i for i in unnamed if (column(i) == "").all()}
        for i in self.margins:
            if (filled := column(i) != "").any():
                raise TableError(
                    f"{self.unit} {lines[filled.argmax()]} has a value in a column without a name"
                )
        used = [i for i in range(len(self.names)) if i not in self.margins]
        frame = pd.DataFrame(self.reader.read(((self.names[i], column(i)) for i in used), lines), copy=False)
        table = Table(frame, np.ones(len(lines)), lines, tuple(self.reader.notes), self.unit)
        if not self.options.keep_totals:
            check_no_summary(table, complete=first)
        return table


def _sample(head: list[list[Record]], options: ReadOptions) -> list[Record]:
    """The first rows from the header on, or from the top, stripped and without their trailing empty cells."""
    records = (record for record in chain(*head) if record[0] >= (options.header or 0))
    sample = [(line, [cell.strip() for cell in cells]) for line, cells in islice(records, SAMPLE_ROWS)]
    for _, cells in sample:
        while not cells[-1]:
            cells.pop()
    return sample


def _is_title(records: list[Record], width: int) -> bool:
    """Judge the first of two records or more, in a table of the given width."""
    line, cells = records[0]
    if cells[0].startswith("#") and len(cells) != width:
        return True
    set_apart = records[1][0] > line + 1
    if width == 1 and len(cells) == 1:  # only a name over a value shows that the header is yet to come
        below = [_is_value(row[0]) or row[0] in MISSING_NUMBER for _, row in records[1:3]]
        return set_apart and below == [False, True] and _is_value(records[2][1][0])
    return len(cells) < width and (set_apart or 2 * sum(map(bool, cells)) <= width)


def _is_value(text: str) -> bool:
    return bool(ANY_NUMBER.fullmatch(text)) or is_date(text)
