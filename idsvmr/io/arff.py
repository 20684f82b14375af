"""Read an ARFF file as Weka does, whole or as a stream."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from idsvmr.base import Option, folded, shown
from idsvmr.io.arff_header import Attribute, split_header
from idsvmr.io.arff_rows import tables
from idsvmr.io.cells import ColumnReader
from idsvmr.io.source import Block
from idsvmr.io.table import Kinds, Table

_THREADS = 2  # pandas parses without the interpreter's lock
_EXACT_INTEGERS = 2**53  # a float holds every whole number below this


class ArffReader:
    """An attribute that the caller wants as another kind is read as text, and converted like a CSV column."""

    def __init__(self, blocks: Iterator[Block], reader: ColumnReader):
        declared, self.blocks = split_header(blocks)
        self.reader = reader
        self.names = [attribute.name for attribute in declared]
        self.attributes = [_as_wanted(attribute, reader.kinds) for attribute in declared]
        self.overridden = [a.name for a, b in zip(self.attributes, declared, strict=True) if a is not b]
        reader.check_names(self.names)
        reader.note("Read as ARFF.")
        for attribute in declared:
            if attribute.type == "relational":
                reader.note(f"Relational attribute {shown(attribute.name)} is kept as text.")

    def whole(self) -> Table:
        with ThreadPoolExecutor(_THREADS) as pool:
            parts = list(chain(*pool.map(lambda block: list(tables(self.attributes, block)), self.blocks)))
        frame = pd.concat([part.frame for part in parts], ignore_index=True)
        weights = np.concatenate([part.weights for part in parts])
        return self._finished(Table(frame, weights, np.concatenate([part.lines for part in parts])))

    def stream(self) -> Iterator[Table]:
        parts = (part for block in self.blocks for part in tables(self.attributes, block))
        return (self._finished(part) for part in parts if len(part.lines))

    def _finished(self, table: Table) -> Table:
        texts = ((name, table.frame[name].fillna("").to_numpy()) for name in self.overridden)
        for name, values in self.reader.read(texts, table.lines).items():
            table.frame[name] = values
        for name, column in table.frame.items():
            if column.dtype == np.float64 and (abs(column.to_numpy()) >= _EXACT_INTEGERS).any():
                finding = f"Attribute {shown(str(name))} has numbers of over 15 digits; "
                self.reader.note(finding, Option("text"), " keeps every digit.")
        return replace(table, notes=tuple(self.reader.notes), is_declared=True)


def _as_wanted(attribute: Attribute, kinds: Kinds) -> Attribute:
    """The attribute, or a string in its place if ``kinds`` gives it another kind."""
    kind = attribute.type if attribute.type in ("numeric", "date") else "nominal"
    if kinds.get(folded(attribute.name), kind) == kind:
        return attribute
    left_out = ("0",) if kind == "numeric" else attribute.labels[:1]
    return Attribute(attribute.name, "string", labels=left_out)
