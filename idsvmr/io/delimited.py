"""Split CSV and TSV text into records. CleverCSV picks the separator and the standard library parses."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from idsvmr.base.options import Option
from idsvmr.io.layout import SAMPLE_ROWS, Record
from idsvmr.io.source import Block, check_text, look_ahead
from idsvmr.io.table import ReadOptions, TableError

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "vertical bars"}

_SAMPLE_CHARACTERS = 20_000
_LONE_VALUE = re.compile(r"[-+\d.,:/eET ]+")
_COMMA_NUMBER = re.compile(r"[-+]?[\d.]+(,\d+)?([eE][-+]?\d+)?|[^\d,]{0,4}")


def find_separator(blocks: Iterator[Block], options: ReadOptions) -> tuple[str, Iterator[Block]]:
    """Return the separator, and all the blocks again."""
    if options.delimiter:
        return options.delimiter, blocks
    head, blocks = look_ahead(blocks, lambda head: _shows_separator(_sample(head, options)))
    for block in head:
        check_text(block.text, block.line)
    lines = _sample(head, options)
    present = [mark for mark in SEPARATORS if any(mark in line for line in lines)]
    if present == [","] and "," not in lines[0] and all(map(_COMMA_NUMBER.fullmatch, lines[1:])):
        return ";", blocks  # one column, with decimal commas
    if not present and _is_spaced(lines):
        space, comma = Option("separator", "space"), Option("separator", ",")
        raise TableError("spaces seem to separate the cells; pass ", space, ", or ", comma, " for one column")
    return _likeliest(present, lines) if len(present) > 1 else (*present, ",")[0], blocks


def _sample(head: list[Block], options: ReadOptions) -> list[str]:
    lines = (
        line.rstrip("\n")
        for block in head
        for number, line in enumerate(io.StringIO(block.text), block.line)
        if line.strip() and number >= (options.header or 0) and number not in options.skip_row
    )
    return list(islice(lines, SAMPLE_ROWS))


def _shows_separator(lines: list[str]) -> bool:
    repeated = any(sum(mark in line for line in lines) > 1 for mark in SEPARATORS)
    return repeated or len(lines) == SAMPLE_ROWS or any(map(_LONE_VALUE.fullmatch, lines[1:]))


def _is_spaced(lines: list[str]) -> bool:
    rows = [line.split() for line in lines[-2:]]
    return (
        len(rows) == 2
        and len(rows[0]) == len(rows[1]) > 1
        and any(map(_LONE_VALUE.fullmatch, rows[1][1:]))
        and len(lines[0].split()) == len(rows[0])
    )


def _likeliest(separators: list[str], lines: list[str]) -> str:
    from clevercsv.consistency import ConsistencyDetector
    from clevercsv.dialect import SimpleDialect

    fitting = max(3, _SAMPLE_CHARACTERS // max(map(len, lines)))
    sample = "\n".join(line[:_SAMPLE_CHARACTERS] for line in lines[:fitting])
    dialects = [SimpleDialect(separator, '"', "") for separator in separators]
    scores = ConsistencyDetector(skip=False).compute_consistency_scores(sample, dialects)
    return str(max(dialects, key=lambda dialect: scores[dialect].Q or 0).delimiter)


def records(blocks: Iterator[Block], separator: str) -> Iterator[list[Record]]:
    """Yield the records of each block together, without waiting for the next block."""
    padded = re.compile(rf'("[^"]*+")(?: +(?=[{re.escape(separator)}\n]))?')
    drained = False

    def lines() -> Iterator[str]:
        nonlocal drained
        for block in blocks:
            check_text(block.text, block.line)
            # The strict parser, which catches stray quotes, would also refuse spaces after a closing one.
            *most, last = io.StringIO(padded.sub(r"\1", block.text) if '" ' in block.text else block.text)
            yield from most
            drained = True
            yield last

    parser = csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True)
    batch: list[Record] = []
    line = 1
    try:
        for cells in parser:
            if cells:
                batch.append((line, cells))
            line = parser.line_num + 1
            if drained:
                yield batch
                batch, drained = [], False
    except csv.Error as error:
        cause = str(error).replace("\t", "\\t")
        raise TableError(f"line {line} has a stray quote or an overlong cell ({cause}); correct it") from None
