"""Sentences on what an encoder leaves out or fills in."""

from collections.abc import Iterator

import numpy as np

from idsvmr.base import Message, Option, counted, number_text, shown
from idsvmr.tables.encoding.encoder import Encoder
from idsvmr.tables.encoding.labels import Labelling
from idsvmr.tables.rows import Column, TableRows
from idsvmr.tables.schema import are_few_codes

_FAR = 10  # times a column's range: a value so far outside it is pointed out
_MOST_NAMED = 5  # columns with blanks

_SET_ASIDE = {"id": "counts or identifies the rows", "time": "dates the rows", "date": "moves with the time"}


def notes_on(encoder: Encoder) -> list[str]:
    """On the columns, labels and values that are not learned from."""
    notes: list[str] = [
        Message(
            f"Column {shown(name)} {_SET_ASIDE[role]}, and is not learned from; ",
            Option("input", name),
            " overrides this.",
        )
        for name, _, role in encoder.columns
        if role in _SET_ASIDE
    ]
    notes += [_labels_note(encoder.columns[i], it) for i, it in encoder.labellings.items() if it.left_out]
    for i, codes in encoder.numbers.codes.held.items():
        name, _, role = encoder.columns[encoder.numbers.places[i]]
        fate = "those rows are not learned from" if role == "target" else "such cells count as blank"
        finding = (
            f"Column {shown(name)}: {' or '.join(map(number_text, codes))} is a code for a missing value"
        )
        notes.append(Message(finding, f", so {fate}; ", Option("ranges"), " overrides this."))
    return notes


def _labels_note(column: Column, labelling: Labelling) -> str:
    name, left_out = f"Column {shown(column.name)}", counted(labelling.left_out, "label")
    if labelling.least > 2:
        return f"{name}: {left_out} with under {labelling.least:,} rows count as blank, to limit the size."
    if labelling.labels:
        finding = f"{name}: only the {len(labelling.labels):,} labels that recur are learned from"
    else:
        finding = f"{name} looks like an identifier or free text, and is not learned from"
    return Message(finding, "; ", Option("input", column.name), " overrides this.")


def doubts_on(encoder: Encoder, rows: TableRows, task_was_given: bool) -> list[str]:
    """On numbers that are learned from as quantities, and may be codes or slips."""
    doubts: list[str] = []
    for i in encoder.numbers.places.tolist():
        others = np.abs(rows.cells[i][rows.cells[i] != 999])
        if len(others) < len(rows) and 5 * np.fmax.reduce(others, initial=np.nan) < 999:
            finding = f"Column {shown(rows.columns[i].name)}: 999 is learned as a real value"
            doubts.append(Message(finding, "; if it means missing, pass ", Option("missing", 999), "."))
    if len(far := encoder.far_targets(rows)):
        example = number_text(far[np.abs(far).argmax()])
        doubts.append(
            f"The target is far from the rest in {counted(len(far), 'row')}, such as {example}: is that real?"
        )
    if not (rows.classifies or task_was_given) and are_few_codes(rows.y):
        finding = f"If the few values of {shown(rows.columns[-1].name)} stand for classes, use "
        doubts.append(Message(finding, Option("task", "classification"), "."))
    return doubts


def blanks_in(encoder: Encoder, rows: TableRows) -> list[str]:
    """A sentence that counts the blank inputs, if there are any."""
    return _blanks(encoder, encoder.cleaned(rows))


def _blanks(encoder: Encoder, rows: TableRows) -> list[str]:
    needed, counts = encoder.needed, np.isnan(rows.cells).sum(axis=1).tolist()
    blanks = {name: n for (name, _, _), n in zip(rows.columns, counts, strict=True) if n and name in needed}
    if not blanks:
        return []
    named = [f"{count:,} in {shown(name)}" for name, count in list(blanks.items())[:_MOST_NAMED]]
    listed = ", ".join(named) + " and others" * (len(blanks) > _MOST_NAMED)
    return [f"Filled in {counted(sum(blanks.values()), 'blank cell')} with a typical value: {listed}."]


def warnings_for(encoder: Encoder, rows: TableRows) -> list[str]:
    """On cells that are blank or unlike any held, and so may get a poor prediction."""
    rows = encoder.cleaned(rows)
    return _blanks(encoder, rows) + [
        f"Column {shown(rows.columns[i].name)}: {counted(count, 'row')} with {what}."
        for i, count, what in _strange_cells(encoder, rows)
        if count
    ]


def _strange_cells(encoder: Encoder, rows: TableRows) -> Iterator[tuple[int, int, str]]:
    for i, labelling in encoder.labellings.items():
        if labelling.labels and (unseen := (labelling.places(rows, i) < 0) & (rows.codes(i) >= 0)).any():
            example = shown(rows.labels[i][rows.codes(i)[unseen.argmax()]])
            yield i, unseen.sum(), f"a label that the model lacks, such as {example}, taken as missing"
    codes, needed = encoder.numbers.codes, encoder.needed
    for i, low, high in zip(encoder.numeric_inputs.tolist(), codes.lows, codes.highs, strict=False):
        if rows.columns[i].name in needed and high > low:
            beyond = np.fmax(low - rows.cells[i], rows.cells[i] - high)
            yield i, (beyond > _FAR * (high - low)).sum(), "a value far outside the model's range"
