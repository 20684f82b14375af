"""What all readers share: their options, the table that they return, their error and their limits."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idsvmr.base import Option, OptionError, one_or_many

Kind = Literal["numeric", "nominal", "date"]
Kinds = Mapping[str, Kind]
OTHER_COLUMNS = ""  # a key of `Kinds` that gives the kind of all the other columns of a CSV file or a sheet

MAX_BYTES = 256 * 2**20  # after unpacking
MAX_LINES = 5_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 50_000_000
MAX_LINE_BYTES = 4 * 2**20

_PLAIN_SPACES = str.maketrans("\xa0\u2007\u202f", "   ")


class TableError(OptionError):
    """A file cannot be read. The message is one line, meant for the file's owner."""


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file, where its contents are ambiguous. An error names the option that it needs.

    Lines count from 1, as in an editor; in a workbook they are the sheet's row numbers.
    """

    encoding: str = "utf-8"
    separator: str | None = None  #: one character, or "tab" or "space"
    decimal: str | None = None  #: "." or ","
    date_order: str | None = None  #: "dmy", "mdy" or "ymd"
    sheet: str | None = None  #: a sheet's name
    header: int | None = None  #: the line of the column names; 0 if there is none
    skip_row: tuple[int, ...] = ()  #: lines to leave out
    keep_totals: bool = False  #: rows that look like totals or a footnote are data
    text: tuple[str, ...] = ()  #: columns to read as labels, whatever they hold
    numeric: tuple[str, ...] = ()  #: columns to read as numbers, though they look like codes
    missing: tuple[str, ...] = ()  #: the spellings of "missing", in place of the usual ones

    def __post_init__(self) -> None:
        for name in ("skip_row", "text", "numeric", "missing"):
            object.__setattr__(self, name, one_or_many(getattr(self, name)))
        named = {"tab": "\t", "\\t": "\t", "space": " "}
        object.__setattr__(self, "separator", named.get(self.separator or "", self.separator))
        try:
            "".encode(self.encoding)
        except LookupError:
            cause = f" {self.encoding!r} is unknown; try cp1252 or utf-16"
            raise TableError(Option("encoding"), cause) from None
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise TableError(
                Option("separator"), f" takes one character, tab or space, not {self.separator!r}"
            )
        if self.decimal not in (None, ".", ","):
            raise TableError(Option("decimal"), f" takes . or , and not {self.decimal!r}")
        if self.date_order not in (None, "dmy", "mdy", "ymd"):
            raise TableError(Option("date_order"), f" takes dmy, mdy or ymd, not {self.date_order!r}")


@dataclass(frozen=True, eq=False)
class Table:
    """The rows of a file, or one batch of a stream's rows."""

    frame: pd.DataFrame  #: float64, Categorical, datetime64[us] or (ARFF strings) string columns
    weights: NDArray[np.float64]  #: one for each row; 1 unless an ARFF row says otherwise
    lines: NDArray[np.int64]  #: where each row starts in the file
    notes: tuple[str, ...] = ()  #: sentences on how the file was read
    unit: str = "line"  #: what ``lines`` counts: "row" in a workbook
    is_declared: bool = False  #: whether the file states each column's kind, as ARFF does

    def where(self, position: int) -> str:
        """Name the place in the file of the frame's row at ``position``, as in "line 12"."""
        return f"{self.unit} {self.lines[position]}"


def tidied(label: str) -> str:
    """One spelling for labels that look the same: accents composed, and no-break spaces plain."""
    return label if label.isascii() else unicodedata.normalize("NFC", label).translate(_PLAIN_SPACES)


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise TableError(f"the file has more than {limit:,} {what}, which is the limit")


def check_shape(rows: int, columns: int) -> None:
    check_limit(rows, MAX_LINES, "lines")
    check_limit(columns, MAX_COLUMNS, "columns")
    check_limit(rows * columns, MAX_CELLS, "cells")
