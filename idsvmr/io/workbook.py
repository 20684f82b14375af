"""Read a sheet of an xlsx workbook as records of text, so that it passes the same checks as a CSV file."""

import io
import re
import warnings
import zipfile
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import openpyxl
from openpyxl.cell.read_only import EMPTY_CELL

from idsvmr.base import Option, shown
from idsvmr.io.cells import ColumnReader
from idsvmr.io.layout import Layout, NumberedRow
from idsvmr.io.source import BLOCK_BYTES
from idsvmr.io.table import MAX_BYTES, MAX_CELLS, Kinds, ReadOptions, TableError, check_limit, check_shape

MAX_PART_BYTES = 16 * 2**20  # of parts such as styles, which openpyxl holds whole at many times their size
_STREAMED_PART = re.compile(
    r"xl/(worksheets/[^/]+\.xml|sharedStrings\.xml|calcChain\.xml|media/.*|pivotCache/.*)"
)
_CELL_TAG = re.compile(rb"<(?:\w+:)?c[ />]")
_BATCH_ROWS = 250


def open_workbook(data: bytes, kinds: Kinds, options: ReadOptions) -> Layout:
    with _as_table_error():
        _check_sizes(zipfile.ZipFile(io.BytesIO(data)))
        sheets = _sheets(data, values=True)
        declared = {sheet.title: (sheet.max_row or 0) * (sheet.max_column or 0) for sheet in sheets}
        sheet = _choose(sheets, options.sheet)
        if declared[sheet.title] > MAX_CELLS:  # often overstated, so count the cells before converting any
            deque(_rows(sheet), maxlen=0)
    reader = ColumnReader(options, kinds, unit="row")
    reader.note(f"Read from sheet {shown(sheet.title)} of a workbook.")
    return Layout(_records(sheet, _formulas(data, sheet.title), options.decimal or "."), reader)


def _check_sizes(archive: zipfile.ZipFile) -> None:
    parts = archive.infolist()  # zipfile unpacks no more than a part declares
    check_limit(sum(part.file_size for part in parts), MAX_BYTES, "bytes when unpacked")
    held = sum(part.file_size for part in parts if not _STREAMED_PART.fullmatch(part.filename))
    check_limit(held, MAX_PART_BYTES, "bytes of styles and other parts that are not sheets")
    for part in (part for part in parts if part.filename.startswith("xl/worksheets/")):
        with archive.open(part) as sheet:  # openpyxl builds a whole row before its width can be seen
            while piece := sheet.read(BLOCK_BYTES):
                check_shape(0, len(_CELL_TAG.findall(max(piece.split(b"row>"), key=len))))


@contextmanager
def _as_table_error() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, never about values
            yield
    except (TableError, MemoryError):
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML layers raise
        raise TableError(f"the file is not a readable xlsx workbook: {shown(str(error))}") from None


def _sheets(data: bytes, *, values: bool) -> list[Any]:
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=values, keep_links=False)
    return book.worksheets


def _choose(sheets: list[Any], name: str | None) -> Any:
    if name is not None:
        chosen = [sheet for sheet in sheets if sheet.title.casefold() == str(name).casefold()]
        cause = f"the workbook has no sheet {shown(str(name))}"
    else:
        chosen = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
        if len(chosen) > 1:
            ranks = [_rank(sheet) for sheet in chosen]
            chosen = [sheet for sheet, rank in zip(chosen, ranks, strict=True) if rank == max(ranks)]
        cause = f"the workbook has {len(chosen)} sheets that may be the table"
    if len(chosen) != 1:
        names = ", ".join(shown(sheet.title) for sheet in (chosen or sheets)[:20])
        raise TableError(f"{cause}; pass ", Option("sheet"), f" with one of {names}")
    return chosen[0]


def _rank(sheet: Any) -> int:
    """2 for a table; 1 for a page of remarks, which has a line of text in each row; 0 for an empty sheet."""
    rank = 0
    for _, row in islice(_rows(sheet), _BATCH_ROWS):
        values = [cell.value for cell in row if cell.value is not None]
        if len(values) > 1 or (values and not isinstance(values[0], str)):
            return 2
        rank = max(rank, len(values))
    return rank


def _rows(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # some programs declare too few rows
    cells = 0
    for number, row in enumerate(sheet.iter_rows(), 1):
        cells += len(row)
        check_shape(number, 1)
        check_limit(cells, MAX_CELLS, "cells")
        yield number, row


def _formulas(data: bytes, title: str) -> Iterator[tuple[int, Any]]:
    """The same rows with formulas in place of their results. A generator, so opened only when needed."""
    yield from _rows(next(sheet for sheet in _sheets(data, values=False) if sheet.title == title))


def _records(sheet: Any, formulas: Iterator[tuple[int, Any]], mark: str) -> Iterator[list[NumberedRow]]:
    rows, characters = _rows(sheet), 0
    while True:
        with _as_table_error():
            batch = []
            for number, row in islice(rows, _BATCH_ROWS):
                _check_computed(number, row, formulas)
                batch.append((number, [_text(cell, mark) for cell in row]))
                characters += sum(map(len, batch[-1][1]))  # many cells can share one long string
                check_limit(characters, MAX_BYTES, "bytes when unpacked")
        if not batch:
            return
        yield batch


def _check_computed(number: int, row: Any, formulas: Iterator[tuple[int, Any]]) -> None:
    """Refuse a formula whose result was never stored, which would otherwise read as missing."""
    if any(cell.value is None and cell.data_type == "n" and cell is not EMPTY_CELL for cell in row):
        written = next(cells for at, cells in formulas if at == number)
        for cell, formula in zip(row, written, strict=True):
            if cell.value is None and cell.data_type == "n" and formula.data_type == "f":
                raise TableError(
                    f"cell {cell.coordinate} has a formula but no result; "
                    "open the workbook in a spreadsheet program and save it"
                )


def _text(cell: Any, mark: str) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if not isinstance(value, int | float):
        return str(value).removesuffix(" 00:00:00") if cell.is_date else str(value)
    text = str(value).removesuffix(".0")
    if text.isdecimal() and not cell.number_format.strip("0"):  # a postcode shown with its leading zeros
        return text.zfill(len(cell.number_format))
    return text.replace(".", mark)
