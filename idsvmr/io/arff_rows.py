"""The rows of an ARFF file.

pandas splits rows that are *regular*: dense, with one token between each two separators. Other dense rows
are first respelled in that form. The rest are read token by token, which is where malformed rows are refused.

A split column is an array of floats, or (codes, distinct tokens) as from `pandas.factorize`. The last column
holds the weights. The empty token stands for a value or a weight that the row leaves out.
"""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idsvmr.base import shown
from idsvmr.io.arff_header import Attribute, strptime_format, tokens, unquoted
from idsvmr.io.dates import from_format
from idsvmr.io.source import Block, check_text, is_text
from idsvmr.io.table import Table, TableError

_BATCH_CELLS = 2**23  # bounds the memory, as a short sparse line can stand for thousands of cells
_JAVA_NUMBER = re.compile(
    r"[+-]?(?:NaN|Infinity)|([+-]?(?:\d++\.?\d*+|\.\d+)(?:[eE][+-]?\d+)?)[dDfF]?", re.ASCII
)
_INDEX = re.compile("[+-]?[0-9]{1,9}")
_BARE = r"""[^\0- ,%'"{}]++"""  # a token without quotes
# Each matches a cell and a line end, and captures the cell's token if it has exactly one.
_ONE_TOKEN = re.compile(rf"""[ \t]*+({_BARE}|'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+")[ \t]*+\n|.*\n""")
_ONE_WEIGHT = re.compile(rf"[ \t]*+\{{ *({_BARE}) *\}}[ \t]*+\n|.*\n")
_ROW = re.compile(r"^[ \t]*+([^%\s][^%\n]*)", re.MULTILINE | re.ASCII)
# Older versions may miss the last digit unless told this, and newer ones deprecate the option.
_EXACT_DECIMALS = {"float_precision": "round_trip"} if pd.__version__.startswith(("2.", "3.0.")) else {}


def tables(attributes: Sequence[Attribute], block: Block) -> Iterator[Table]:
    """Yield a block's rows in one table or more, which may be empty."""
    if table := _regular_table(attributes, block) or _regular_table(attributes, block, respell=True):
        yield table
        return
    texts, batch = block.text.split("\n"), _BATCH_CELLS // len(attributes)
    for start in range(0, len(texts), batch):
        yield _token_table(attributes, enumerate(texts[start : start + batch], block.line + start))


def _split(attributes: Sequence[Attribute], text: str, separator: str) -> list[Any]:
    """Split at each separator, and parse the numbers. Return no columns if pandas and Weka might disagree."""
    numeric = {i for i, attribute in enumerate(attributes) if attribute.type == "numeric"}
    try:
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=separator,
            names=range(len(attributes) + 1),
            dtype=dict.fromkeys(set(range(len(attributes) + 1)) - numeric, object),
            na_values={i: ["?", " ?"] for i in numeric},
            keep_default_na=False,
            comment=None if separator == "\0" else "%",
            quoting=csv.QUOTE_NONE,
            low_memory=False,
            **_EXACT_DECIMALS,
        )
    except (ValueError, OverflowError):
        return []
    cells = [column.to_numpy() for _, column in frame.items()]
    if "\ufeff" in text or any(cells[i].dtype.kind not in "if" or np.isinf(cells[i]).any() for i in numeric):
        return []  # unlike Weka, pandas drops a byte order mark, and takes "True" and "inf"
    return [pd.factorize(each) if each.dtype == object else each.astype(float) for each in cells]


def _regular_table(attributes: Sequence[Attribute], block: Block, respell: bool = False) -> Table | None:
    """Read a block through pandas, or return None if its rows are not regular."""
    text, first, width = block.text, _ROW.search(block.text), len(attributes)
    if not first or first[1].startswith("{") or "\0" in text or "\r" in text:
        return None
    head, separator = first[0], next((mark for mark in ",\t " if mark in first[1]), ",")
    if respell:  # NUL is a safe separator, as no token contains it
        text = "\n".join(map("\0".join, map(tokens, text.split("\n"))))
        text = text.replace("{\0", "{").replace("\0}", "}") if "{" in text else text  # a weight is one cell
        head, separator = text.lstrip("\n").partition("\n")[0], "\0"
    # pandas would make an index of a first row's excess cells.
    if head.count(separator) > width or not (columns := _split(attributes, text, separator)):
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
        lines = lines[[i for i, line in enumerate(text.split("\n")) if _ROW.match(line)]]
    return _table(attributes, columns, lines) if rows == len(lines) else None


def _token_table(attributes: Sequence[Attribute], numbered: Iterator[tuple[int, str]]) -> Table:
    """List the index and token of each value that these lines write, then check all indices at once."""
    width, sizes, indices, values, weights = len(attributes), {}, list[str](), list[str](), []
    every_index = list(map(str, range(width)))
    for line, text in numbered:
        if not (words := tokens(text)):
            continue
        if not is_text(text):  # a comment may be in any encoding
            check_text("".join(words), line)
        weighted = len(words) > 3 and words[-3] == "{" and words[-1] == "}"
        words, weight = (words[:-3], words[-2]) if weighted else (words, "")
        if (sparse := words[0] == "{") and (words[-1] != "}" or len(words) % 2):
            raise TableError(f"line {line}: a sparse row holds pairs of an index and a value, and ends in }}")
        if not sparse and len(words) != width:
            hint = "; a value with spaces or commas needs quotes" if len(words) > width else ""
            raise TableError(f"line {line} has {len(words)} values for {width} attributes{hint}")
        indices += words[1:-1:2] if sparse else every_index
        values += (written := words[2::2] if sparse else words)
        if "{" in written or "}" in written or weight in ("{", "}"):
            raise TableError(f"line {line}: a brace stands where a value should be")
        sizes[line] = len(written)
        weights.append(weight)
    lines, rows = np.array(list(sizes), np.int64), np.arange(len(sizes)).repeat(list(sizes.values()))
    codes, distinct = pd.factorize(np.array(indices, object))
    places = np.array([int(i) if _INDEX.fullmatch(i) else -1 for i in map(unquoted, distinct)], int)[codes]
    if (bad := (places < 0) | (places >= width) | (np.diff(rows * width + places, prepend=-1) <= 0)).any():
        rule = f"a sparse row's indices must be whole, rising, and from 0 to {width - 1}"
        raise TableError(f"line {lines[rows[bad.argmax()]]}: {rule}")
    columns = _columns(attributes, len(lines), rows, places, np.array(values, object))
    return _table(attributes, [*columns, pd.factorize(np.array(weights, object))], lines)


def _columns(attributes: Sequence[Attribute], length: int, rows: Any, places: Any, words: Any) -> list[Any]:
    """Put each token at its row and place in split columns. A number that is left out costs no work."""
    numeric = np.array([attribute.type == "numeric" for attribute in attributes])
    numbers, at = np.zeros((len(attributes), length)), numeric[places]
    if parsed := _split([Attribute("all numbers", "numeric")], "\n".join(words[at].tolist()), "\0"):
        numbers[places[at], rows[at]] = parsed[0]
    columns, groups = list[Any](numbers), pd.Series(places).groupby(places).indices
    for place in np.flatnonzero(~numeric | (not parsed)):  # numbers too, if pandas could not read them all
        at, codes = groups.get(place, []), np.full(length, -1)
        codes[rows[at]], distinct = pd.factorize(words[at])
        columns[place] = codes, np.append(distinct, "")
    return columns


def _table(attributes: Sequence[Attribute], columns: list[Any], lines: NDArray[np.int64]) -> Table:
    converted = {
        attribute.name: _converted(attribute, lines, *column) if isinstance(column, tuple) else column
        for attribute, column in zip(attributes, columns[:-1], strict=True)
    }
    codes, words = columns[-1]
    weights = np.array([_number(unquoted(word)) if word else 1 for word in words], np.float64)[codes]
    if (bad := ~(np.isfinite(weights) & (weights >= 0))).any():
        raise TableError(f"line {lines[bad.argmax()]}: a row's weight must be a number, 0 or more")
    return Table(pd.DataFrame(converted, copy=False), weights, lines)


def _converted(attribute: Attribute, lines: NDArray[np.int64], codes: Any, words: Any) -> Any:
    """Convert each distinct token once, and give every row its token's value."""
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
    with suppress(TableError):
        return bool(list(tables(attribute.members, Block(0, text.count("\n") + 1, text + "\n"))))
    return False
