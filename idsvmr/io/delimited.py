"""Split CSV and TSV text into records. CleverCSV picks the separator and the standard library parses."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from idsvmr.base import Option
from idsvmr.io.cells import ColumnReader
from idsvmr.io.layout import SAMPLE_ROWS, Layout, NumberedRow
from idsvmr.io.numerals import NUMBER
from idsvmr.io.source import Block, check_text, look_ahead
from idsvmr.io.table import Kinds, ReadOptions, TableError

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "vertical bars"}
_SAMPLE_CHARACTERS = 20_000
_NUMBER_OR_TIME = re.compile(r"[-+\d.,:/eET ]+")


def open_delimited(blocks: Iterator[Block], kinds: Kinds, options: ReadOptions) -> Layout:
    if not (separator := options.separator):
        head, blocks = look_ahead(blocks, lambda head: _shows_separator(_sample(head, options)))
        check_text("".join(block.text for block in head), 1)
        separator = _separator(_sample(head, options))
    reader = ColumnReader(options, kinds, assume_point=separator == ",")
    reader.note(f"Read as text separated by {_SEPARATORS.get(separator, repr(separator))}.")
    return Layout(_records(blocks, separator), reader)


def _sample(head: list[Block], options: ReadOptions) -> list[str]:
    lines = (
        line.rstrip("\n")
        for block in head
        for number, line in enumerate(io.StringIO(block.text), block.line)
        if line.strip() and number >= (options.header or 0) and number not in options.skip_row
    )
    return list(islice(lines, SAMPLE_ROWS))


def _shows_separator(lines: list[str]) -> bool:
    """Tell whether a pipe has given enough lines: two with one separator, or a single column's value."""
    repeated = any(sum(mark in line for line in lines) > 1 for mark in _SEPARATORS)
    return repeated or len(lines) == SAMPLE_ROWS or any(map(_NUMBER_OR_TIME.fullmatch, lines[1:]))


def _separator(lines: list[str]) -> str:
    present = [mark for mark in _SEPARATORS if any(mark in line for line in lines)]
    if len(present) > 1:
        from clevercsv.consistency import ConsistencyDetector  # slow to import
        from clevercsv.dialect import SimpleDialect

        count = max(3, _SAMPLE_CHARACTERS // max(map(len, lines)))
        sample = "\n".join(line[:_SAMPLE_CHARACTERS] for line in lines[:count])
        dialects = [SimpleDialect(mark, '"', "") for mark in present]
        scores = ConsistencyDetector(skip=False).compute_consistency_scores(sample, dialects)
        return str(max(dialects, key=lambda dialect: scores[dialect].Q or 0).delimiter)
    if present == [","] and "," not in lines[0]:
        cells = (line.strip() for line in lines if "," in line)  # of one column, if the commas are decimal
        return ";" if all(NUMBER[","].fullmatch(cell) and cell[-1] != "," for cell in cells) else ","
    rows = [line.split() for line in lines[:1] + lines[1:][-2:]]
    same_width = not present and len(rows) > 1 and len(set(map(len, rows))) == 1
    if same_width and any(map(_NUMBER_OR_TIME.fullmatch, rows[-1][1:])):
        space, comma = Option("separator", "space"), Option("separator", ",")
        raise TableError("spaces seem to separate the cells; pass ", space, ", or ", comma, " for one column")
    return (*present, ",")[0]


def _records(blocks: Iterator[Block], separator: str) -> Iterator[list[NumberedRow]]:
    """Yield the records of each block together, without waiting for the next block."""
    padded = re.compile(rf'("[^"]*+")(?: +(?=[{re.escape(separator)}\n]))?')
    block_ended = False

    def lines() -> Iterator[str]:
        nonlocal block_ended
        for block in blocks:
            check_text(block.text, block.line)
            # The strict parser, which catches stray quotes, would also refuse spaces after a closing one.
            *most, last = io.StringIO(padded.sub(r"\1", block.text) if '" ' in block.text else block.text)
            yield from most
            block_ended = True
            yield last

    parser = csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True)
    batch: list[NumberedRow] = []
    line = 1
    try:
        for cells in parser:
            if cells:
                batch.append((line, cells))
            line = parser.line_num + 1
            if block_ended:
                yield batch
                batch, block_ended = [], False
    except csv.Error as error:
        cause = str(error).replace("\t", "\\t")
        raise TableError(f"line {line} has a stray quote or an overlong cell ({cause}); correct it") from None
