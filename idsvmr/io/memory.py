"""Read a column of text that is already in memory, by the rules for a file's column."""

from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from idsvmr.base import Option, shown
from idsvmr.io.cells import MISSING, MISSING_NUMBER, ColumnReader, TextColumn
from idsvmr.io.numerals import NUMBER
from idsvmr.io.table import Kind, ReadOptions, TableError

_OPTIONS = {mark: ReadOptions(decimal=mark) for mark in NUMBER}


def guessed_kind(cells: NDArray[Any]) -> Kind:
    """The kind of a column of stripped text."""
    column = TextColumn.of("", cells, np.arange(len(cells))).without(MISSING)
    if not column.texts and any(cells):  # only NA and the like, which as labels would not be missing
        return "numeric"
    return ColumnReader(_OPTIONS["."], {}).guess(column.without(MISSING_NUMBER))


def parsed(name: str, cells: NDArray[Any], kind: Kind) -> NDArray[Any]:
    """Read stripped text as numbers or as dates. An error counts rows from 0."""
    column = TextColumn.of(name, cells, np.arange(len(cells)))
    reader = _MemoryReader(_OPTIONS[_decimal_mark(column.texts)], {name: kind})
    return reader.convert(column, final=True)


def _decimal_mark(texts: list[str]) -> str:
    """A comma only if no cell allows a point, so that 1,234 is the same alone as in its column."""
    marked = (text for text in texts if "." in text or "," in text)
    return "." if any(map(NUMBER["."].fullmatch, marked)) else ","


class _MemoryReader(ColumnReader):
    """Gives its own advice, as a table in memory has no options for reading."""

    def _refuse(self, column: TextColumn, text: str, cause: str, *advice: str | Option) -> NoReturn:
        (kind,), name = self.kinds.values(), shown(column.name)
        if kind != self.guess(column):  # the model has fixed the kind, so a category would not help
            wanted = "dates, written as 2024-01-31" if kind == "date" else "numbers"
            raise TableError(f"column {name} is for {wanted}, unlike {shown(text)}")
        remedy = "write dates as 2024-01-31" if kind == "date" else "correct it"
        raise TableError(
            f"row {column.line_of(text)}, column {name}: {shown(text)} {cause}; "
            f"{remedy}, or fit with the column as a pandas category if it holds labels"
        )
