"""Read an ARFF, CSV, TSV or xlsx file, gzipped or not, whole or as a stream."""

import io
import os
import re
from collections.abc import Iterator
from typing import Any

from idsvmr.io.arff import ArffReader
from idsvmr.io.cells import ColumnReader
from idsvmr.io.delimited import open_delimited
from idsvmr.io.layout import Layout
from idsvmr.io.source import Block, ByteSource, blocks, count_lines, look_ahead, open_source, read_all
from idsvmr.io.table import MAX_LINE_BYTES, Kinds, ReadOptions, Table, TableError, check_limit, check_shape
from idsvmr.storage import MAGIC, FilePath

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FIRST_WORD = re.compile(r"^[ \t]*+([^%\s]\S*)", re.MULTILINE)
_MARKUP = re.compile(r"""\[?\{["']|[\[{]$|<(\?xml|!doctype|html|table)\b""", re.IGNORECASE)


def read_table(path: FilePath, *, kinds: Kinds | None = None, **options: Any) -> Table:
    """Read a whole file, or standard input for "-". Raise `TableError` rather than guess.

    ``options`` are the fields of `ReadOptions`. ``kinds`` maps column names, in any letter case, to
    "numeric", "nominal" or "date", so that a later file is read like an earlier one; names that the
    file lacks are ignored.
    """
    settings = ReadOptions(**options)
    with open_source(path) as source:
        data = read_all(source)
    return _open(path, ByteSource(io.BytesIO(data), live=False), kinds or {}, settings, data).whole()


def stream_tables(path: FilePath, *, kinds: Kinds | None = None, **options: Any) -> Iterator[Table]:
    """Yield a file's rows in order, as tables that are never empty; from a pipe, as soon as they arrive.

    Memory does not grow with the number of rows, which has no limit. The first values of a column fix
    its kind, unless ``kinds`` does. Arguments are as for `read_table`.
    """
    settings = ReadOptions(**options)
    with open_source(path) as source:
        is_workbook = source.binary.peek(4).startswith((_ZIP, _OLD_EXCEL))  # needed whole: its index is last
        data = read_all(source) if is_workbook else b""
        yield from _open(path, source, kinds or {}, settings, data).stream()


def _open(
    path: FilePath, source: ByteSource, kinds: Kinds, options: ReadOptions, data: bytes
) -> Layout | ArffReader:
    """Recognise the format and read the header. ``data`` is the whole file, or empty for a stream of text."""
    if data.startswith(MAGIC):
        raise TableError(f"{os.fspath(path)!r} is a model, where a file of rows should be")
    if data.startswith(_OLD_EXCEL):
        raise TableError(
            "this is an xls file or a workbook with a password; save it as xlsx without one, or as CSV"
        )
    if data.startswith(_ZIP):
        from idsvmr.io.workbook import open_workbook  # openpyxl is slow to import

        return open_workbook(data, kinds, options)
    lines = count_lines(data)
    check_shape(lines, 1)
    head, text = look_ahead(blocks(source, options.encoding), _shows_format)
    word = _FIRST_WORD.search(head[-1].text) if head else None
    if word and _MARKUP.match(word[1]):
        raise TableError("the file looks like JSON, XML or HTML; save the table as CSV, xlsx or ARFF")
    opened: Layout | ArffReader
    if (word and word[1].lower() == "@relation") or os.fspath(path).lower().endswith((".arff", ".arff.gz")):
        opened = ArffReader(text, ColumnReader(options, kinds))
        lines -= len(opened.names)  # the declarations are not rows
    else:
        opened = open_delimited(text, kinds, options)
    check_shape(lines - 1, len(opened.names))
    return opened


def _shows_format(head: list[Block]) -> bool:
    check_limit(sum(len(block.text) for block in head[:-1]), MAX_LINE_BYTES, "characters of opening comments")
    return _FIRST_WORD.search(head[-1].text) is not None
