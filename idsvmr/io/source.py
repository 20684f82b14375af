"""Open a file or a pipe, and decode it into blocks of whole lines, within the limits on size."""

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

from idsvmr.base import Option
from idsvmr.io.table import MAX_BYTES, MAX_LINE_BYTES, TableError, check_limit
from idsvmr.storage import FilePath

T = TypeVar("T")

BLOCK_BYTES = 2 * 2**20
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")  # NUL, or a byte that the decoder has escaped


class Block(NamedTuple):
    line: int  # the number of its first line
    end: int  # one more than the number of its last line
    text: str  # whole lines, each ending in "\n"


class ByteSource(NamedTuple):
    binary: Any  # a buffered binary file, already unpacked
    live: bool  # a pipe or a terminal, where waiting for a full block would hold up a stream


@contextmanager
def open_source(path: FilePath) -> Iterator[ByteSource]:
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
            yield ByteSource(binary, live)
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise TableError(f"the gzip file is damaged or cut short ({error})") from None
    except OSError as error:
        raise TableError(f"cannot read {os.fspath(path)!r}: {error.strerror or error}") from None


def read_all(source: ByteSource) -> bytes:
    data = source.binary.read(MAX_BYTES + 1)
    check_limit(len(data), MAX_BYTES, "bytes when unpacked")
    return data


def count_lines(data: bytes) -> int:
    """Count line endings of any style. numpy does so several times as fast as bytes.count."""
    pieces = np.array_split(np.frombuffer(data, np.uint8), len(data) // BLOCK_BYTES + 1)
    return sum(max(int(np.count_nonzero(piece == ending)) for ending in b"\r\n") for piece in pieces)


def blocks(source: ByteSource, encoding: str) -> Iterator[Block]:
    """Yield lines as they arrive. Undecodable bytes are left to `check_text`: ARFF comments may have them."""
    read = source.binary.read1 if source.live else source.binary.read
    codec = codecs.getincrementaldecoder(encoding)("surrogateescape")
    decoder = io.IncrementalNewlineDecoder(codec, translate=True)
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
            end = line + count_lines(text.encode(errors="replace"))
            yield Block(line, end, text.removeprefix("\ufeff") if line == 1 else text)
            line = end


def is_text(text: str) -> bool:
    return "\0" not in text and (text.isascii() or not _NOT_TEXT.search(text))


def check_text(text: str, line: int) -> None:
    """Refuse text, starting at ``line``, that was not in the expected encoding."""
    if not is_text(text):
        line += _NOT_TEXT.split(text, maxsplit=1)[0].count("\n")
        guess = Option("encoding", "utf-16" if "\0" in text else "cp1252")
        raise TableError(f"line {line} has another encoding; save the file as UTF-8, or try ", guess)


def look_ahead(items: Iterator[T], enough: Callable[[list[T]], bool]) -> tuple[list[T], Iterator[T]]:
    """Return the fewest first items that are ``enough``, as a pipe may block, and an iterator over all."""
    head: list[T] = []
    for item in items:
        head.append(item)
        if enough(head):
            break
    return head, chain(head, items)
