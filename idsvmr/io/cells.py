"""Decide what each column of text holds, and convert it or name the cell that stands in the way."""

from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass, replace
from itertools import compress, filterfalse
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idsvmr.base import Message, Option, folded, shown
from idsvmr.io import dates, numerals, times
from idsvmr.io.table import OTHER_COLUMNS, Kind, Kinds, ReadOptions, TableError, tidied

MISSING = frozenset([
    "", "?", "-", "--", "–", "—", ".", "\\N", "#N/A", "#NA", "<NA>", "NA", "N/A", "n/a", "N.A.", "n.a.",
    "NaN", "nan", "NaT", "NULL", "null", "Null", "(null)", "(blank)",
])  # fmt: skip
# Missing among numbers and dates only. As labels they may mean something:
# a treatment of "none", or "Na" for sodium.
MISSING_NUMBER = frozenset(
    case(text)
    for text in ("none", "nil", "missing", "unknown", *MISSING)
    for case in (str, str.lower, str.upper, str.capitalize)
)
_SAMPLE = 500  # a column passes a test at once if this many of its texts, evenly spread, all pass


@dataclass(frozen=True)
class TextColumn:
    """A column as its distinct texts and, for each row, a position among them or -1 for missing."""

    name: str
    texts: list[str]
    codes: NDArray[np.intp]
    lines: NDArray[np.int64]

    @classmethod
    def of(cls, name: str, cells: NDArray[Any], lines: NDArray[np.int64]) -> "TextColumn":
        codes, texts = pd.factorize(cells.astype(object))
        return cls(name, texts.tolist(), codes, lines)

    def without(self, missing: Set[str]) -> "TextColumn":
        if missing.isdisjoint(self.texts):
            return self
        kept = np.array([text not in missing for text in self.texts])
        positions = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)
        return replace(self, texts=list(compress(self.texts, kept)), codes=positions[self.codes])

    def is_mostly(self, test: Callable[[str], object]) -> bool:
        """Tell whether most of the distinct texts pass, or half of the cells."""
        if all(map(test, self.texts[:: 1 + len(self.texts) // _SAMPLE])):
            return True
        passed = np.fromiter(map(bool, map(test, self.texts)), dtype=bool)
        return bool(passed.mean() > 0.5 or passed[self.codes[self.codes >= 0]].mean() >= 0.5)

    def line_of(self, text: str) -> int:
        return int(self.lines[np.argmax(self.codes == self.texts.index(text))])


class ColumnReader:
    """Converts the columns of one file. Kinds and formats found in one batch of rows hold for later ones."""

    def __init__(self, options: ReadOptions, kinds: Kinds, *, unit: str = "line", assume_point: bool = True):
        self.options = options
        self.unit = unit
        self.assume_point = assume_point  # whether 1.234 is a fraction, unless the file shows otherwise
        self.kinds: dict[str, Kind] = {folded(name): kind for name, kind in kinds.items()}
        self.given = set(self.kinds)  # columns whose kind the caller has fixed, as a model does
        self.kinds.update(dict.fromkeys(map(folded, options.numeric), "numeric"))
        self.kinds.update(dict.fromkeys(map(folded, options.text), "nominal"))
        self.marks: dict[str, str] = {}  # by column, the decimal mark, once its cells show it
        self.orders: dict[str, str] = {}  # likewise, the date order
        self.timed: dict[str, bool] = {}  # likewise, whether a numeric column is written as times
        self.notes: dict[str, None] = {}  # a set that keeps its order

    def note(self, *parts: str | Option) -> None:
        self.notes[Message(*parts)] = None

    def check_names(self, names: Iterable[str]) -> None:
        present = set(map(folded, names))
        for option in ("text", "numeric"):
            for name in getattr(self.options, option):
                if folded(name) not in present:
                    raise TableError(Option(option), f" names {shown(name)}, but the file has no such column")

    def read(self, columns: Iterable[tuple[str, NDArray[Any]]], lines: NDArray[np.int64]) -> dict[str, Any]:
        """Convert named arrays of stripped text."""
        result: dict[str, Any] = {}
        undecided = []
        for name, cells in columns:
            column = TextColumn.of(name, cells, lines)
            result[name] = self.convert(column, final=False)
            if result[name] is None:
                undecided.append(column)
        # An ambiguous column follows the decimal mark or date order that the others have shown.
        return result | {column.name: self.convert(column, final=True) for column in undecided}

    def convert(self, column: TextColumn, final: bool) -> Any:
        """Return the values. If their format is ambiguous, return None unless this is the ``final`` try."""
        spellings = {"", *self.options.missing} if self.options.missing else MISSING
        labels = column.without(spellings)
        quantities = labels if self.options.missing else labels.without(MISSING_NUMBER)
        kind = self.kinds.get(folded(column.name)) or self.kinds.get(OTHER_COLUMNS)
        if not kind and labels.texts:  # a column that is empty so far has no kind yet
            kind = self.guess(quantities)
        if kind:
            self.kinds[folded(column.name)] = kind
        kept = labels if kind == "nominal" else quantities
        if len(kept.texts) < len(column.texts):
            for text in sorted(set(column.texts).difference(kept.texts, [""])):
                self.note(f"{shown(text)} is read as missing.")
        if kind == "nominal":
            places, categories = pd.Index(map(tidied, labels.texts), dtype="str").factorize(sort=True)
            return pd.Categorical.from_codes(np.append(places, -1)[labels.codes], categories)
        return self._dates(quantities, final) if kind == "date" else self._numbers(quantities, final)

    def guess(self, column: TextColumn) -> Kind:
        """Tell the kind of a column, given without its missing cells."""
        if not column.texts:
            return "nominal"
        are_codes = numerals.are_codes(column.texts)
        if not are_codes and column.is_mostly(numerals.QUANTITY.fullmatch):
            return "numeric"
        if column.is_mostly(times.TIME.fullmatch) and not times.are_lookalikes(column.texts):
            return "numeric"
        if are_codes:
            finding = f"Column {shown(column.name)} holds codes, kept as text; "
            self.note(finding, Option("numeric"), " overrides this.")
            return "nominal"
        return "date" if column.is_mostly(dates.match) else "nominal"

    def _numbers(self, column: TextColumn, final: bool) -> NDArray[np.float64] | None:
        texts = column.texts
        allowed = self.options.decimal or self.marks.get(column.name) or ".,"
        marks = [mark for mark in allowed if all(map(numerals.NUMBER[mark].fullmatch, texts))]
        if texts and column.name not in self.timed:
            self.timed[column.name] = not marks and column.is_mostly(times.TIME.fullmatch)
        if self.timed.get(column.name):
            return self._seconds(column)
        if not marks:
            misfits = ([*filterfalse(numerals.NUMBER[mark].fullmatch, texts)] for mark in allowed)
            misfit = min(misfits, key=len)[0]  # under the mark that fits the most texts
            if numerals.ANY_NUMBER.fullmatch(misfit):
                cause = "has the other decimal mark"
                self._refuse(column, misfit, cause, "correct it, or check ", Option("decimal"))
            self._refuse_misfit(column, misfit, "a number")
        if len(marks) > 1 and (text := next((text for text in texts if "." in text or "," in text), None)):
            if not final:
                return None
            seen = set(self.marks.values())
            if self.assume_point and "." in text:
                seen.add(".")
            elif self.unit == "row":  # a sheet's stored numbers say nothing of how its text was typed
                seen.discard(".")
            marks = [self._agreed(column, text, "may be a fraction or thousands", "decimal", marks, seen)]
        if len(marks) == 1:
            self.marks[column.name] = marks[0]
        if marks == [","]:
            self.note("Numbers have a decimal comma.")
        self._check_meaning(column)
        numbers = np.array([*numerals.values(texts, marks[0]), np.nan])
        if np.isinf(numbers).any():
            self._refuse(column, texts[np.isinf(numbers).argmax()], "is too large", self._remedy(column))
        return numbers[column.codes]

    def _seconds(self, column: TextColumn) -> NDArray[np.float64]:
        for text in filterfalse(times.TIME.fullmatch, column.texts):
            self._refuse_misfit(column, text, "a time")
        if unclear := times.unclear(column.texts):
            self._refuse(column, unclear, "may be hours or minutes, so needs h:mm:ss", self._remedy(column))
        self.note(f"Column {shown(column.name)} holds times, read as seconds.")
        return np.array([*map(times.seconds, column.texts), np.nan])[column.codes]

    def _check_meaning(self, column: TextColumn) -> None:
        """Refuse well-formed numbers that would lose their unit, or some digits, as floats."""
        if text := numerals.odd_unit(column.texts):
            self._refuse(column, text, "is not in the same unit as the others", self._remedy(column))
        if folded(column.name) in map(folded, self.options.numeric):
            return
        if text := numerals.too_long(column.texts):
            as_text, as_number = Option("text", column.name), Option("numeric", column.name)
            self._refuse(column, text, "would lose digits as a number", "pass ", as_text, " or ", as_number)
        if column.texts and numerals.are_codes(column.texts):
            self.note(f"Column {shown(column.name)} looks like codes, but is read as numbers.")

    def _dates(self, column: TextColumn, final: bool) -> NDArray[np.datetime64] | None:
        known = self.options.date_order or self.orders.get(column.name)
        needed = any(map(dates.needs_order, column.texts))
        orders = [known] if known else dates.ORDERS if needed else dates.ORDERS[:1]
        readings = {order: dates.values(column.texts, order) for order in orders}
        best = min(readings.values(), key=lambda reading: np.isnat(reading).sum())
        if np.isnat(best).any():
            text = column.texts[np.isnat(best).argmax()]
            if dates.needs_order(text):
                cause = "is not a date in the column's order"
                self._refuse(column, text, cause, "correct it, or check ", Option("date_order"))
            self._refuse_misfit(column, text, "a date")
        valid = [order for order, reading in readings.items() if not np.isnat(reading).any()]
        differ = np.any([readings[order] != best for order in valid], axis=0)
        if differ.any():
            if not final:
                return None
            text, seen = column.texts[differ.argmax()], set(self.orders.values())
            valid = [self._agreed(column, text, "is an ambiguous date", "date_order", valid, seen)]
        if needed and len(valid) == 1:
            self.orders[column.name] = valid[0]
            self.note(f"Dates in column {shown(column.name)} are in the order {valid[0]}.")
        return np.append(readings[valid[0]], np.datetime64("NaT", "us"))[column.codes]

    def _agreed(
        self, column: TextColumn, text: str, cause: str, option: str, valid: list[str], seen: set[str]
    ) -> str:
        """Of the ``valid`` values of an option, return the only one ``seen`` in other columns, or ask."""
        if len(seen) != 1 or not seen.issubset(valid):
            _, *choices = (part for value in valid for part in (" or ", Option(option, value)))
            self._refuse(column, text, cause, "pass ", *choices)
        return seen.pop()

    def _refuse_misfit(self, column: TextColumn, text: str, wanted: str) -> NoReturn:
        skip = Option("skip_row", column.line_of(text)), " if the row holds units, totals or a remark"
        self._refuse(column, text, f"is not {wanted}", self._remedy(column), ", or ", *skip)

    def _refuse(self, column: TextColumn, text: str, cause: str, *advice: str | Option) -> NoReturn:
        cell = f"{self.unit} {column.line_of(text)}, column {shown(column.name)}"
        raise TableError(f"{cell}: {shown(text)} {cause}; ", *advice)

    def _remedy(self, column: TextColumn) -> str:
        if folded(column.name) in self.given:
            return "correct it, or leave the cell empty"
        return Message("correct it, or pass ", Option("text", column.name), " if the column holds labels")
