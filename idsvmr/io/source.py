"""From a file or a pipe to blocks of whole lines, within the limits on size."""

import codecs
import gzip
import io
import os
import re
import stat
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import Any, NamedTuple, TypeVar

import numpy as np

from idsvmr.base.options import Option
from idsvmr.io.table import MAX_BYTES, MAX_LINE_BYTES, TableError, check_limit

Path = str | os.PathLike[str]
T = TypeVar("T")

BLOCK_BYTES = 2 * 2**20
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


class Block(NamedTuple):
    line: int  # the number of its first line
    end: int  # and of the next block's
    text: str  # whole lines, each ending in "\n"


class Source(NamedTuple):
    binary: Any  # a buffered binary file, already unpacked
    live: bool  # a pipe or a terminal, whose next line may be long in coming


@contextmanager
def open_source(path: Path) -> Iterator[Source]:
    """Open a file, or standard input for "-", and unpack it if it is gzipped."""
    try:
        with ExitStack() as stack:
            binary: Any = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
            if not hasattr(binary, "peek"):  # standard input was replaced by bytes in memory
                binary, live = io.BufferedReader(io.BytesIO(binary.read())), False
            else:
                live = not stat.S_ISREG(os.fstat(binary.fileno()).st_mode)
            if binary.peek(2).startswith(b"\x1f\x8b"):
                binary = stack.enter_context(gzip.open(binary))
            yield Source(binary, live)
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise TableError(f"the gzip file is damaged or cut short ({error})") from None
    except OSError as error:
        raise TableError(f"cannot read {os.fspath(path)!r}: {error.strerror or error}") from None


def whole(source: Source) -> bytes:
    data = source.binary.read(MAX_BYTES + 1)
    check_limit(len(data), MAX_BYTES, "bytes when unpacked")
    return data


def count_lines(data: bytes) -> int:
    """Count line endings of any style. numpy does so several times as fast as bytes.count."""
    pieces = np.array_split(np.frombuffer(data, np.uint8), len(data) // BLOCK_BYTES + 1)
    return sum(max(int(np.count_nonzero(piece == ending)) for ending in b"\r\n") for piece in pieces)


def blocks(source: Source, encoding: str) -> Iterator[Block]:
    """Yield lines as they arrive. Bytes that the encoding forbids survive, for `check_text` to name."""
    read = source.binary.read1 if source.live else source.binary.read
    decoder = io.IncrementalNewlineDecoder(
        codecs.getincrementaldecoder(encoding)("surrogateescape"), translate=True
    )
    line, rest, more = 1, "", True
    while more:
        more = bool(data := read(BLOCK_BYTES))
        try:
            text = rest + decoder.decode(data, final=not more)
        except UnicodeError:
            raise TableError(f"the file is not {encoding} text; name another ", Option("encoding")) from None
        if text and not more and not text.endswith("\n"):
            text += "\n"
        if len(text) > MAX_LINE_BYTES and text.find("\n", 0, MAX_LINE_BYTES + 1) < 0:
            raise TableError(f"line {line} is longer than {MAX_LINE_BYTES:,} characters, which is the limit")
        cut = text.rfind("\n") + 1
        text, rest = text[:cut], text[cut:]
        if text:
            block = Block(
                line,
                line + count_lines(text.encode(errors="replace")),
                text.removeprefix("\ufeff") if line == 1 else text,
            )
            yield block
            line = block.end


def is_text(text: str) -> bool:
    return "\0" not in text and (text.isascii() or not _NOT_TEXT.search(text))


def check_text(text: str, line: int) -> None:
    """Refuse text, starting at ``line``, that was not in the expected encoding."""
    if is_text(text):
        return
    line += _NOT_TEXT.split(text, maxsplit=1)[0].count("\n")
    cause, guess = (
        ("is UTF-16, or not text", "utf-16") if "\0" in text else ("has another encoding", "cp1252")
    )
    raise TableError(f"line {line} {cause}; save the file as UTF-8, or try ", Option("encoding", guess))


def look_ahead(items: Iterator[T], enough: Callable[[list[T]], bool]) -> tuple[list[T], Iterator[T]]:
    """Take items until there are enough, and no more, as a pipe would block. Return them, and all items."""
    head: list[T] = []
    for item in items:
        head.append(item)
        if enough(head):
            break
    return head, chain(head, items)
