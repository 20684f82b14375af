"""The rows of an ARFF file.

pandas splits rows that are *regular*: dense, with one token between each two separators. Any other block is
first rewritten in that form, token by token, which is also where a malformed row is refused.

A split column is an array of floats, or (codes, distinct tokens) as from `pandas.factorize`. The last column
holds the weights. The empty token stands for a value or a weight that the row leaves out.
"""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idsvmr.io.arff_header import Attribute, strptime_format, tokens, unquoted
from idsvmr.io.dates import from_format
from idsvmr.io.source import Block, check_text, is_text
from idsvmr.io.table import MAX_COLUMNS, Table, TableError, shown

_BATCH_CELLS = 2**23  # bounds the memory, as a short sparse line can stand for thousands of cells
_SEPARATOR = "\0"  # of rewritten rows, as no token contains it
_JAVA_NUMBER = re.compile(
    r"[+-]?(?:NaN|Infinity)|([+-]?(?:\d++\.?\d*+|\.\d+)(?:[eE][+-]?\d+)?)[dDfF]?", re.ASCII
)
_BARE = r"""[^\0- ,%'"{}]++"""  # a token without quotes
# Each matches a cell and a line end, and captures the cell's token if it has exactly one.
_ONE_TOKEN = re.compile(rf"""[ \t]*+({_BARE}|'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+")[ \t]*+\n|.*\n""")
_ONE_WEIGHT = re.compile(rf"[ \t]*+\{{ *({_BARE}) *\}}[ \t]*+\n|.*\n")
_ROW = re.compile(r"^[ \t]*+([^%\s][^%\n]*)", re.MULTILINE | re.ASCII)
# Older versions may miss the last digit unless told this, and newer ones deprecate the option.
_EXACT_DECIMALS = {"float_precision": "round_trip"} if pd.__version__.startswith(("2.", "3.0.")) else {}


def tables(attributes: Sequence[Attribute], block: Block) -> Iterator[Table]:
    """Yield a block's rows in one table or more, which may be empty."""
    if table := _regular_table(attributes, block):
        yield table
        return
    zeros = ["0" if attribute.type == "numeric" else "" for attribute in attributes]
    texts, batch = block.text.split("\n"), _BATCH_CELLS // len(attributes)
    for start in range(0, len(texts), batch):
        numbered = enumerate(texts[start : start + batch], block.line + start)
        rows = {line: row for line, text in numbered if (row := _rewritten(text, zeros, line))}
        columns = _split(attributes, "\n".join(rows.values()), _SEPARATOR)
        if not columns:  # some number is wrong, or has a spelling that only Java knows
            cells = np.array([row.split(_SEPARATOR) for row in rows.values()], object)
            columns = list(map(pd.factorize, cells.reshape(-1, len(zeros) + 1).T))
        yield _table(attributes, columns, np.array(list(rows), np.int64))


def _split(attributes: Sequence[Attribute], text: str, separator: str) -> list[Any]:
    """Split at each separator, and parse the numbers. Return no columns if pandas and Weka might disagree."""
    if "\r" in text or "\ufeff" in text:
        return []
    numeric = {i for i, attribute in enumerate(attributes) if attribute.type == "numeric"}
    try:
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=separator,
            names=range(len(attributes) + 1),
            dtype=dict.fromkeys(set(range(len(attributes) + 1)) - numeric, object),
            na_values={i: ["?", " ?"] for i in numeric},
            keep_default_na=False,
            comment=None if separator == _SEPARATOR else "%",
            quoting=csv.QUOTE_NONE,
            low_memory=False,
            **_EXACT_DECIMALS,
        )
    except (ValueError, OverflowError):
        return []
    columns = [column.to_numpy() for _, column in frame.items()]
    if any(columns[i].dtype.kind not in "if" or np.isinf(columns[i]).any() for i in numeric):
        return []  # pandas also takes "True" and "inf", which Weka refuses
    return [pd.factorize(each) if each.dtype == object else each.astype(float) for each in columns]


def _regular_table(attributes: Sequence[Attribute], block: Block) -> Table | None:
    """Read a block as it is written, or return None if its rows are not regular."""
    first, width = _ROW.search(block.text), len(attributes)
    if not first or first[1].startswith("{") or "\0" in block.text:
        return None
    separator = next((mark for mark in ",\t " if mark in first[1]), ",")
    # pandas would make an index of a first row's excess cells.
    if first[0].count(separator) > width or not (columns := _split(attributes, block.text, separator)):
        return None
    for i, column in enumerate(columns):
        if isinstance(column, tuple):
            codes, cells = column
            if i < width and all(cells) and re.fullmatch(_BARE, "".join(cells)):
                continue
            words = (_ONE_TOKEN if i < width else _ONE_WEIGHT).findall("\n".join(cells) + "\n")
            if words.count("") > (i == width and "" in cells):  # only a weight may be left out
                return None
            columns[i] = codes, np.array(words, object)
    lines, rows = np.arange(block.line, block.end), len(columns[-1][0])
    if rows < len(lines):  # pandas has skipped blank lines and comments
        lines = lines[[i for i, text in enumerate(block.text.split("\n")) if _ROW.match(text)]]
    return _table(attributes, columns, lines) if rows == len(lines) else None


def _rewritten(text: str, zeros: list[str], line: int) -> str:
    """A line as a regular row, or "" if it has no tokens. ``zeros`` fill the gaps in a sparse row."""
    if not (words := tokens(text)):
        return ""
    if not is_text(text):  # a comment may be in any encoding
        check_text("".join(words), line)
    weight, width = "", len(zeros)
    if len(words) > 3 and words[-3] == "{" and words[-1] == "}":
        words, weight = words[:-3], words[-2]
    values = words[2::2] if words[0] == "{" else words
    if words[0] == "{":
        words = _dense(words, zeros, line)
    elif len(words) != width:
        hint = "; a value with spaces or commas needs quotes" if len(words) > width else ""
        raise TableError(f"line {line} has {len(words)} values for {width} attributes{hint}")
    if "{" in values or "}" in values or weight in ("{", "}"):
        raise TableError(f"line {line}: a brace stands where a value should be")
    return _SEPARATOR.join(words) + _SEPARATOR + weight


def _dense(words: list[str], zeros: list[str], line: int) -> list[str]:
    if words[-1] != "}" or len(words) % 2:
        raise TableError(f"line {line}: a sparse row holds pairs of an index and a value, and ends in }}")
    row, last = zeros.copy(), -1
    for index, word in zip(map(_index, words[1:-1:2]), words[2::2], strict=True):
        if not last < index < len(row):
            rule = f"a sparse row's indices must be whole, rising, and from 0 to {len(row) - 1}"
            raise TableError(f"line {line}: {rule}")
        row[index], last = word, index
    return row


@lru_cache(MAX_COLUMNS)
def _index(word: str) -> int:
    """The whole number that a token spells, or -1."""
    return int(unquoted(word)) if re.fullmatch("[+-]?[0-9]{1,9}", unquoted(word)) else -1


def _table(attributes: Sequence[Attribute], columns: list[Any], lines: NDArray[np.int64]) -> Table:
    converted = {
        attribute.name: _converted(attribute, column, lines) if isinstance(column, tuple) else column
        for attribute, column in zip(attributes, columns[:-1], strict=True)
    }
    codes, words = columns[-1]
    weights = np.array([_number(unquoted(word)) if word else 1 for word in words], np.float64)[codes]
    if (bad := ~(np.isfinite(weights) & (weights >= 0))).any():
        raise TableError(f"line {lines[bad.argmax()]}: a row's weight must be a number, 0 or more")
    return Table(pd.DataFrame(converted, copy=False), weights, lines)


def _converted(attribute: Attribute, column: tuple[Any, Any], lines: NDArray[np.int64]) -> Any:
    """Convert each distinct token once, and give every row its token's value."""
    codes, words = column
    left_out, missing = words == "", words == "?"
    written = ~(left_out | missing)
    texts = [unquoted(word) if word[0] in "'\"" else word for word in words[written].tolist()]
    places = np.where(written, np.cumsum(written) - 1, np.where(left_out, -2, -1))[codes]

    def by_row(values: Any, if_left_out: Any, if_missing: Any, dtype: Any) -> NDArray[Any]:
        return np.append(np.array(values, dtype), np.array([if_left_out, if_missing], dtype))[places]

    def refuse(faulty: Any, cause: str) -> None:
        if (rows := by_row(faulty, False, False, bool)).any():
            text, line = texts[places[rows.argmax()]], lines[rows.argmax()]
            raise TableError(f"line {line}, attribute {shown(attribute.name)}: {shown(text)} {cause}")

    if attribute.type == "numeric":
        numbers = list(map(_number, texts))
        refuse([number is None for number in numbers], "is not a number")
        return by_row(numbers, 0, np.nan, np.float64)
    if attribute.type == "nominal":
        labels = pd.Index(attribute.labels, dtype="str")
        found = labels.get_indexer(pd.Index(texts, dtype=object))
        refuse(found < 0, "is not among its declared labels")
        return pd.Categorical.from_codes(by_row(found, 0 if attribute.labels else -1, -1, np.intp), labels)
    if attribute.type == "date":
        dates = from_format(texts, strptime_format(attribute.date_format))
        refuse(np.isnat(dates), f"is not a date of the form {shown(attribute.date_format)}")
        return by_row(dates, "1970", "NaT", dates.dtype)
    refuse([not is_text(text) for text in texts], "is not text")
    if attribute.type == "relational":
        refuse([not _is_relation(attribute, text) for text in texts], "does not fit its declaration")
    return pd.Series(by_row(texts, (*attribute.labels, "")[0], None, object), dtype="str").values


def _number(text: str) -> float | None:
    match = _JAVA_NUMBER.fullmatch(text.strip(" \t\n"))
    return float(match[1] or match[0]) if match else None


def _is_relation(attribute: Attribute, text: str) -> bool:
    try:
        list(tables(attribute.members, Block(0, text.count("\n") + 1, text + "\n")))
    except TableError:
        return False
    return True
