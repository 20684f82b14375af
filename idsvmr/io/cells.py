"""Decide what each column of text holds, and convert it or name the cell that stands in the way."""

from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idsvmr.base.options import Message, Option
from idsvmr.io import dates, numerals
from idsvmr.io.table import OTHER_COLUMNS, Kind, Kinds, ReadOptions, TableError, folded, shown, tidied

MISSING = frozenset([
    "", "?", "-", "--", "–", "—", ".", "\\N", "#N/A", "#NA", "<NA>", "NA", "N/A", "n/a", "N.A.", "n.a.",
    "NaN", "nan", "NaT", "NULL", "null", "Null", "(null)", "(blank)",
])  # fmt: skip
# Among labels these may be answers: a treatment of "none", or "Na" for sodium.
MISSING_NUMBER = frozenset(
    case(text)
    for text in ("none", "nil", "missing", "unknown", *MISSING)
    for case in (str, str.lower, str.upper, str.capitalize)
)
_SAMPLE = 500  # so many texts, evenly spread, speak for a column if they all agree


@dataclass(frozen=True)
class _Column:
    """A column as its distinct texts and, for each row, a position among them or -1 for missing."""

    name: str
    texts: list[str]
    codes: NDArray[np.intp]
    lines: NDArray[np.int64]

    def without(self, missing: Set[str]) -> "_Column":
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
    """Converts the columns of one file. What one batch of rows settles holds for the later ones."""

    def __init__(
        self, options: ReadOptions, kinds: Kinds, *, unit: str = "line", point_is_usual: bool = True
    ):
        self.options = options
        self.unit = unit
        self.point_is_usual = point_is_usual  # 1.234 in this kind of file is a fraction, failing other signs
        self.kinds: dict[str, Kind] = {folded(name): kind for name, kind in kinds.items()}
        self.given = set(self.kinds)  # by a model, which no option of the reader can change
        self.kinds.update(dict.fromkeys(map(folded, options.numeric), "numeric"))
        self.kinds.update(dict.fromkeys(map(folded, options.text), "nominal"))
        self.marks: dict[str, str] = {}  # by column, the decimal mark that its cells have proved
        self.orders: dict[str, str] = {}  # likewise, the date order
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
            codes, texts = pd.factorize(cells.astype(object))
            column = _Column(name, texts.tolist(), codes, lines)
            result[name] = self._convert(column, last_try=False)
            if result[name] is None:
                undecided.append(column)
        # By now the other columns may have shown how this file writes numbers and dates.
        return result | {column.name: self._convert(column, last_try=True) for column in undecided}

    def _convert(self, column: _Column, last_try: bool) -> Any:
        spellings = {"", *self.options.missing} if self.options.missing else MISSING
        labels = filled = column.without(spellings)
        if not self.options.missing:
            filled = labels.without(MISSING_NUMBER)
        kind = (
            self.kinds.get(folded(column.name))
            or self.kinds.get(OTHER_COLUMNS)
            or self._guess(filled)
            or ("nominal" if labels.texts else None)
        )
        if kind:
            self.kinds[folded(column.name)] = kind
        kept = labels if kind == "nominal" else filled
        if len(kept.texts) < len(column.texts):
            for text in sorted(set(column.texts).difference(kept.texts, [""])):
                self.note(f"{shown(text)} is read as missing.")
        if kind == "nominal":
            places, categories = pd.Index(map(tidied, labels.texts), dtype="str").factorize(sort=True)
            return pd.Categorical.from_codes(np.append(places, -1)[labels.codes], categories)
        return self._dates(filled, last_try) if kind == "date" else self._numbers(filled, last_try)

    def _guess(self, column: _Column) -> Kind | None:
        if not column.texts:
            return None
        if numerals.are_codes(column.texts):
            finding = f"Column {shown(column.name)} holds codes, kept as text; "
            self.note(finding, Option("numeric"), " overrides this.")
            return "nominal"
        if column.is_mostly(numerals.QUANTITY.fullmatch):
            return "numeric"
        return "date" if column.is_mostly(dates.is_date) else "nominal"

    def _numbers(self, column: _Column, last_try: bool) -> NDArray[np.float64] | None:
        texts = column.texts
        allowed = self.options.decimal or self.marks.get(column.name) or ".,"
        marks = [mark for mark in allowed if all(map(numerals.NUMBER[mark].fullmatch, texts))]
        if not marks:
            self._refuse_numbers(column, allowed)
        if len(marks) > 1 and (text := next((text for text in texts if "." in text or "," in text), None)):
            if not last_try:
                return None
            marks = [self._usual_mark(column, text)]
        if len(marks) == 1:
            self.marks[column.name] = marks[0]
        if marks == [","]:
            self.note("Numbers have a decimal comma.")
        self._check_meaning(column)
        numbers = np.array([*numerals.values(texts, marks[0]), np.nan])
        if np.isinf(numbers).any():
            self._refuse(column, texts[np.isinf(numbers).argmax()], "is too large; ", self._remedy(column))
        return numbers[column.codes]

    def _usual_mark(self, column: _Column, text: str) -> str:
        marks = set(self.marks.values())
        if self.point_is_usual and "." in text:
            marks.add(".")
        elif self.unit == "row":  # a sheet's stored numbers say nothing of how its text was typed
            marks.discard(".")
        if len(marks) != 1:
            self._refuse(column, text, "may be a fraction or thousands; pass ", _either("decimal", ".,"))
        return marks.pop()

    def _check_meaning(self, column: _Column) -> None:
        """Refuse numbers that are well formed, but would not say as floats what they say in the file."""
        if text := numerals.odd_unit(column.texts):
            self._refuse(column, text, "is not in the same unit as the others; ", self._remedy(column))
        if folded(column.name) in map(folded, self.options.numeric):
            return
        if text := numerals.too_long(column.texts):
            as_text, as_number = Option("text", column.name), Option("numeric", column.name)
            self._refuse(column, text, "would lose digits as a number; pass ", as_text, " or ", as_number)
        if column.texts and numerals.are_codes(column.texts):
            self.note(f"Column {shown(column.name)} looks like codes, but is read as numbers.")

    def _refuse_numbers(self, column: _Column, allowed: str) -> NoReturn:
        misfits = (
            [text for text in column.texts if not numerals.NUMBER[mark].fullmatch(text)] for mark in allowed
        )
        text = min(misfits, key=len)[0]
        if numerals.ANY_NUMBER.fullmatch(text):
            self._refuse(column, text, "has the other decimal mark; correct it, or check ", Option("decimal"))
        self._refuse_stray(column, text, "a number")

    def _dates(self, column: _Column, last_try: bool) -> NDArray[np.datetime64] | None:
        settled = self.options.date_order or self.orders.get(column.name)
        needed = any(map(dates.needs_order, column.texts))
        orders = [settled] if settled else dates.ORDERS if needed else dates.ORDERS[:1]
        readings = {order: dates.values(column.texts, order) for order in orders}
        best = min(readings.values(), key=lambda reading: np.isnat(reading).sum())
        if np.isnat(best).any():
            text = column.texts[np.isnat(best).argmax()]
            if dates.needs_order(text):
                cause = "is not a date in the column's order"
                self._refuse(column, text, cause, "; correct it, or check ", Option("date_order"))
            self._refuse_stray(column, text, "a date")
        valid = [order for order, reading in readings.items() if not np.isnat(reading).any()]
        differ = np.any([readings[order] != best for order in valid], axis=0)
        if differ.any():
            if not last_try:
                return None
            valid = [self._usual_order(column, column.texts[differ.argmax()], valid)]
        if needed and len(valid) == 1:
            self.orders[column.name] = valid[0]
            self.note(f"Dates in column {shown(column.name)} are in the order {valid[0]}.")
        return np.append(readings[valid[0]], np.datetime64("NaT", "us"))[column.codes]

    def _usual_order(self, column: _Column, text: str, valid: list[str]) -> str:
        orders = set(self.orders.values())
        if len(orders) != 1 or not orders.issubset(valid):
            self._refuse(column, text, "is an ambiguous date; pass ", _either("date_order", valid))
        return orders.pop()

    def _refuse_stray(self, column: _Column, text: str, wanted: str) -> NoReturn:
        skip = Option("skip_row", column.line_of(text)), " if the row holds units, totals or a remark"
        self._refuse(column, text, f"is not {wanted}; ", self._remedy(column), ", or ", *skip)

    def _refuse(self, column: _Column, text: str, *cause: str | Option) -> NoReturn:
        cell = f"{self.unit} {column.line_of(text)}, column {shown(column.name)}"
        raise TableError(f"{cell}: {shown(text)} ", *cause)

    def _remedy(self, column: _Column) -> str:
        if folded(column.name) in self.given:
            return "correct it, or leave the cell empty"
        return Message("correct it, or pass ", Option("text", column.name), " if the column holds labels")


def _either(option: str, values: Iterable[str]) -> Message:
    _, *parts = (part for value in values for part in (" or ", Option(option, value)))
    return Message(*parts)
