"""The rows of an ARFF file.

The tokens of `arff_header` define what a row means. pandas splits regular blocks of rows much
faster, so it is tried first, and its result is kept only where those tokens would have given the same.
"""

import csv
import io
import operator
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idsvmr.io.arff_header import (
    Attribute,
    Line,
    Mark,
    Token,
    raw_tokens,
    read_header,
    spelled,
    strptime_format,
    tokens,
)
from idsvmr.io.dates import from_format
from idsvmr.io.source import Block, check_text, is_text
from idsvmr.io.table import Table, TableError, shown

_BATCH_CELLS = 2**23  # a short sparse line can stand for thousands of cells
_JAVA_NUMBER = re.compile(
    r"[+-]?(?:NaN|Infinity)|([+-]?(?:\d++\.?\d*+|\.\d+)(?:[eE][+-]?\d+)?)[dDfF]?", re.ASCII
)
_DIGITS_AND_SIGNS = re.compile("[-+.0-9eE]*+")
_WHOLE_CELL = re.compile(
    r"""[ \t]*+(?:([^\0- ,%'"{}]+)|'([^'\\]*)'|"([^"\\]*)"|('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"))[ \t]*"""
)
_DATA_KEYWORD = re.compile(r"""^[\0- ,]*['"]?@data['"]?""", re.IGNORECASE)
_WEIGHT = re.compile(r"\s*\{\s*([^\s{}]+)\s*\}\s*", re.ASCII)
_INDEX = re.compile(r"[+-]?[0-9]{1,9}")
_GAP = "\x1f"  # white space to Weka, and in nobody's labels
_NOT_BARE = re.compile(r"""[\0- ,%'"{}?]""")
_PLAIN_PAIR = r"""[0-9]{1,9} (?:[^\0- ,%'"{}]++|'[^\0-\x1f,'\\?]++')"""
_PLAIN_SPARSE = re.compile(rf"\{{ ?{_PLAIN_PAIR}(?:, ?{_PLAIN_PAIR})*+\}}")
_EMPTY_LINE = re.compile(r"\s*(%|$)", re.ASCII)
# Older versions may miss the last digit unless told this, and newer ones deprecate the option.
_EXACT_DECIMALS = {"float_precision": "round_trip"} if pd.__version__.startswith(("2.", "3.0.")) else {}


class _Coded(NamedTuple):
    """A column as its distinct texts and, for each row, a position among them."""

    texts: Sequence[str]
    codes: NDArray[np.intp]  # or one of the two below


_MISSING, _LEFT_OUT = -1, -2


class _Rows(NamedTuple):
    columns: Sequence[_Coded | NDArray[np.float64]]
    weights: _Coded
    lines: NDArray[np.int64]


def split_header(blocks: Iterator[Block]) -> tuple[list[Attribute], Iterator[Block]]:
    """Read the declarations, and return them with the blocks that follow @data."""
    number, end, line, unread = 0, 0, "", io.StringIO()

    def lines() -> Iterator[Line]:
        nonlocal number, end, line, unread
        for block in blocks:
            end, unread = block.end, io.StringIO(block.text)
            for number, line in enumerate(unread, block.line):
                if words := tokens(line[:-1]):
                    yield number, words

    attributes = read_header(lines())
    first_row = _DATA_KEYWORD.sub("", line).lstrip(" \t\n")  # it may share the keyword's line
    return attributes, chain([Block(number + (not first_row), end, first_row + unread.read())], blocks)


def as_text(attribute: Attribute) -> Attribute:
    """Redeclare as a string, whose one label is what a sparse row means by leaving it out."""
    zero = {"numeric": ("0",), "nominal": attribute.labels[:1]}
    return Attribute(attribute.name, "string", labels=zero.get(attribute.type, ()))


def tables(attributes: Sequence[Attribute], block: Block) -> Iterator[Table]:
    """Yield a block's rows in one table or more, which may be empty."""
    lines = np.arange(block.line, block.end)
    if rows := _split_regular(attributes, block.text, lines):
        yield _table(attributes, rows)
        return
    texts = block.text.split("\n")
    kept = [i for i, text in enumerate(texts) if not _EMPTY_LINE.match(text)]
    texts, lines = [texts[i] for i in kept], lines[kept]
    if rows := _split_regular(attributes, "\n".join(texts), lines) or _split_loose(attributes, texts, lines):
        yield _table(attributes, rows)
        return
    batch = max(1, _BATCH_CELLS // len(attributes))
    for start in range(0, max(1, len(texts)), batch):
        part = attributes, texts[start : start + batch], lines[start : start + batch]
        yield _table(attributes, _split_sparse(*part) or _split_any(*part))


def _split_loose(attributes: Sequence[Attribute], texts: list[str], lines: NDArray[np.int64]) -> _Rows | None:
    """Split dense rows that have comments, uneven separators or quoted commas, by respelling them."""
    if any(_GAP in text or text[0] == "{" for text in texts):
        return None
    text = "\n".join(_GAP.join(raw_tokens(text)) for text in texts)
    return _split_regular(attributes, text.replace("{" + _GAP, "{").replace(_GAP + "}", "}"), lines)


def _split_regular(attributes: Sequence[Attribute], text: str, lines: NDArray[np.int64]) -> _Rows | None:
    """Split lines that hold one plain value between each two separators; else return None."""
    first = text[: text.find("\n") + 1 or None]
    separator = next((mark for mark in (_GAP, ",", "\t", " ") if mark in first), ",")
    width = len(attributes) + ("{" in text)
    if _EMPTY_LINE.match(first) or any(control in text for control in "\0\r\ufeff"):
        return None
    if first.startswith("{") or first.count(separator) >= width:  # pandas would make an index of the excess
        return None
    numeric = [i for i, attribute in enumerate(attributes) if attribute.type == "numeric"]
    try:
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=separator,
            names=range(width),
            dtype=dict.fromkeys(set(range(width)).difference(numeric), object),  # "category" would parse them
            na_values={i: ["?", " ?"] for i in numeric},
            keep_default_na=False,
            quoting=csv.QUOTE_NONE,
            low_memory=False,
            **_EXACT_DECIMALS,
        )
    except (ValueError, OverflowError):
        return None
    cells = [column.to_numpy() for _, column in frame.items()]
    columns = [
        _regular_numbers(values) if attribute.type == "numeric" else _regular_texts(values)
        for attribute, values in zip(attributes, cells, strict=False)
    ]
    weights = (
        _regular_weights(cells[-1]) if width > len(attributes) else _Coded([], np.full(len(frame), _LEFT_OUT))
    )
    checked = [column for column in columns if column is not None]
    if weights is None or len(checked) < len(columns) or len(frame) != len(lines):
        return None
    return _Rows(checked, weights, lines)


def _regular_numbers(values: NDArray[Any]) -> NDArray[np.float64] | None:
    # pandas also takes "True" and "inf", which Weka refuses.
    if values.dtype.kind not in "if" or np.isinf(values).any():
        return None
    return values.astype(np.float64, copy=False)


def _regular_texts(values: NDArray[Any]) -> _Coded | None:
    codes, cells = pd.factorize(values)
    if all(cells) and not _NOT_BARE.search("".join(cells)):
        return _Coded(cells.tolist(), codes)
    texts = []
    for position, cell in enumerate(cells):
        if not (match := _WHOLE_CELL.fullmatch(cell)):
            return None
        if match[1] == "?":
            codes[codes == position] = _MISSING
        texts.append(spelled(tokens(cell)[0]) if match[4] else match[match.lastindex or 0])
    return _Coded(texts, codes)


def _regular_weights(values: NDArray[Any]) -> _Coded | None:
    codes, cells = pd.factorize(values)
    matches = [_WEIGHT.fullmatch(cell or "{1}") for cell in cells]
    texts = [match[1] for match in matches if match and _JAVA_NUMBER.fullmatch(match[1])]
    return _Coded(texts, codes) if len(texts) == len(cells) else None


def _split_sparse(
    attributes: Sequence[Attribute], texts: list[str], lines: NDArray[np.int64]
) -> _Rows | None:
    """Split sparse rows that are written as Weka writes them, and have no weights; else return None."""
    if not texts or not all(map(_PLAIN_SPARSE.fullmatch, texts)):
        return None
    text = "\n".join(text[1:-1] for text in texts).replace(",", "\n")
    if not is_text(text):
        return None
    pairs = pd.read_csv(
        io.BytesIO(text.encode()),
        sep=" ",
        names=["place", "value"],
        dtype={"place": np.intp, "value": object},
        quotechar="'",
        skipinitialspace=True,
        na_values=["?"],
        keep_default_na=False,
    )
    places, values = pairs["place"].to_numpy(), pairs["value"].to_numpy()
    rows = np.arange(len(texts)).repeat([text.count(",") + 1 for text in texts])
    if places.max() >= len(attributes) or (np.diff(rows * len(attributes) + places) <= 0).any():
        return None
    codes = np.full((len(attributes) + 1, len(texts)), _LEFT_OUT)  # the last is for the weights
    distinct: list[list[str]] = [[] for _ in codes]
    for place, at in pairs.groupby("place").indices.items():
        codes[place, rows[at]], found = pd.factorize(values[at])
        distinct[place] = found.tolist()
    *columns, weights = map(_Coded, distinct, codes)
    return _Rows(columns, weights, lines)


def _split_any(attributes: Sequence[Attribute], texts: list[str], lines: NDArray[np.int64]) -> _Rows:
    width = len(attributes)
    known: list[dict[Token, int]] = [{} for _ in range(width + 1)]  # the last is for the weights
    codes = np.full((len(texts), width + 1), _LEFT_OUT)
    filled = np.zeros(len(texts), dtype=bool)
    for row, (text, line) in enumerate(zip(texts, lines.tolist(), strict=True)):
        if words := tokens(text):
            places, values = _row(words, width, line)
            codes[row, places] = [
                _MISSING if value is Mark.MISSING else known[place].setdefault(value, len(known[place]))
                for place, value in zip(places, values, strict=True)
            ]
            filled[row] = True
    *columns, weights = (
        _Coded(list(map(spelled, seen)), column) for seen, column in zip(known, codes[filled].T, strict=True)
    )
    return _Rows(columns, weights, lines[filled])


def _row(words: list[Token], width: int, line: int) -> tuple[list[int], list[Token]]:
    """Return the places of a row's values, and the values. A weight has the place ``width``."""
    weight = []
    if len(words) > 3 and words[-3] is Mark.OPEN and words[-1] is Mark.CLOSE:
        words, weight = words[:-3], [words[-2]]
    if words[0] is Mark.OPEN:
        places, words = _sparse_places(words, width, line), words[2:-1:2]
    elif len(words) == width:
        places = list(range(width))
    else:
        hint = "; a value with spaces or commas needs quotes" if len(words) > width else ""
        raise TableError(f"line {line} has {len(words)} values for {width} attributes{hint}")
    values = words + weight
    if Mark.OPEN in values or Mark.CLOSE in values:
        raise TableError(f"line {line}: a brace stands where a value should be")
    return places + [width] * len(weight), values


def _sparse_places(words: list[Token], width: int, line: int) -> list[int]:
    if words[-1] is not Mark.CLOSE or len(words) % 2:
        raise TableError(f"line {line}: a sparse row holds pairs of an index and a value, and ends in }}")
    indices = words[1:-1:2]
    places = [int(index) for index in indices if isinstance(index, str) and _INDEX.fullmatch(index)]
    if len(places) < len(indices) or not all(map(operator.lt, [-1, *places], [*places, width])):
        raise TableError(
            f"line {line}: a sparse row's indices must be whole, rising, and from 0 to {width - 1}"
        )
    return places


def _table(attributes: Sequence[Attribute], rows: _Rows) -> Table:
    columns = {
        attribute.name: _column(attribute, cells, rows.lines) if isinstance(cells, _Coded) else cells
        for attribute, cells in zip(attributes, rows.columns, strict=True)
    }
    weights = _spread([*map(_number, rows.weights.texts), 1.0, np.nan], rows.weights, np.float64)
    if (bad := ~(np.isfinite(weights) & (weights >= 0))).any():
        raise TableError(f"line {rows.lines[bad.argmax()]}: a row's weight must be a number, 0 or more")
    return Table(pd.DataFrame(columns, copy=False), weights, rows.lines)


def _spread(values: Any, cells: _Coded, dtype: Any) -> NDArray[Any]:
    """Give each row its value, from one for each text, then one for a cell left out and one for a missing."""
    return np.array(values, dtype=dtype)[cells.codes]


def _column(attribute: Attribute, cells: _Coded, lines: NDArray[np.int64]) -> Any:
    def refuse(faulty: Any, cause: str) -> None:
        if (rows := _spread(np.append(faulty, [False, False]), cells, bool)).any():
            text, line = cells.texts[cells.codes[rows.argmax()]], int(lines[rows.argmax()])
            check_text(text.replace("\n", ""), line)
            raise TableError(f"line {line}, attribute {shown(attribute.name)}: {shown(text)} {cause}")

    if attribute.type == "numeric":
        numbers = _numbers(cells.texts)
        refuse([number is None for number in numbers], "is not a number")
        return _spread([*numbers, 0.0, np.nan], cells, np.float64)
    if attribute.type == "nominal":
        labels = pd.Index(attribute.labels, dtype="str")
        codes = labels.get_indexer(pd.Index(cells.texts, dtype=object))
        refuse(codes < 0, "is not among its declared labels")
        first = 0 if attribute.labels else -1
        return pd.Categorical.from_codes(_spread([*codes, first, -1], cells, np.intp), labels)
    if attribute.type == "date":
        dates = from_format(cells.texts, strptime_format(attribute.date_format))
        refuse(np.isnat(dates), f"is not a date of the form {shown(attribute.date_format)}")
        return np.append(dates, np.array(["1970", "NaT"], dtype=dates.dtype))[cells.codes]
    refuse([not is_text(text) for text in cells.texts], "is not text")
    if attribute.type == "relational":
        refuse([not _is_relation(attribute, text) for text in cells.texts], "does not fit its declaration")
    texts = _spread([*cells.texts, (*attribute.labels, "")[0], None], cells, object)
    return pd.Series(texts, dtype="str").values


def _numbers(texts: Sequence[str]) -> list[float | None]:
    if _DIGITS_AND_SIGNS.fullmatch("".join(texts)):  # among these, Python and Java take the same as numbers
        with suppress(ValueError):
            return list(map(float, texts))
    return list(map(_number, texts))


def _number(text: str) -> float | None:
    match = _JAVA_NUMBER.fullmatch(text.strip(" \t\n"))
    return float(match[1] or match[0]) if match else None


def _is_relation(attribute: Attribute, text: str) -> bool:
    try:
        list(tables(attribute.members, Block(0, text.count("\n") + 1, text + "\n")))
    except TableError:
        return False
    return True
