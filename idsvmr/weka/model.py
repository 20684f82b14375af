"""What a worker needs of a learner, and how Weka's options become the table model's settings."""

import re
from collections.abc import Mapping
from typing import Any, Protocol

from idsvmr.base import Floats, Option, OptionError, Progress, declarations, shown
from idsvmr.tables.rows import TableRows
from idsvmr.tables.settings import TableSettings
from idsvmr.weka.header import Header
from idsvmr.weka.options import spelled
from idsvmr.weka.summaries import Summary


class WekaModel(Protocol):
    """The Python half of one of our Weka learners."""

    name: str
    header: Header
    options: Mapping[str, Any]  # all that the learner has, by Weka's names

    def build(self, rows: TableRows, progress: Progress) -> None: ...

    def predict(self, rows: TableRows, progress: Progress) -> Floats:
        """For each row a number or a class distribution; NaN or zeros, as in Weka, if nothing is known."""

    def snapshot(self) -> bytes: ...

    def restore(self, snapshot: bytes) -> None: ...

    def summary(self) -> Summary | None:
        """None if there are no rows to learn from."""

    def measures(self) -> Mapping[str, float]: ...


def table_settings(header: Header, options: Mapping[str, Any]) -> TableSettings:
    """Each option that is named like a declared setting gives that setting. Java has 0 for no window.

    A learner without -scale scales by range. Such are FAMR, BAR and any that was saved in format 1.
    """
    given = {
        name: each.parse(_pairs(value) if each.values.kind is dict else value)
        if isinstance(value, str)
        else value
        for name, each in declarations(TableSettings).items()
        if (value := options.get(spelled(name))) is not None and (name, value) != ("window", 0)
    }
    if isinstance(weights := given.get("class_weight"), dict):
        given["class_weight"] = {_declared(label, header): weight for label, weight in weights.items()}
    return TableSettings(
        target=header.target,
        task=header.rows().task,
        input=tuple(name for name, kind, role in header.columns if (kind, role) == ("nominal", "input")),
        scale=False if options.get("no-scale") else options.get("scale", "range"),
        **given,
    )


def _pairs(text: str) -> list[str]:
    """Only a comma after a number ends a pair, since a label may hold one too.

    >>> _pairs("fraud=9, late, unpaid=2,>=50K=0.5")
    ['fraud=9', ' late, unpaid=2', '>=50K=0.5']
    """
    return re.sub(r"(=\s*[-+.\deE]+\s*),", "\\1\0", text.strip()).split("\0")


def _declared(typed: str, header: Header) -> str:
    """Weka declares every class beforehand, so another label is a slip, even if no row has come yet."""
    if not (found := [label for label in header.labels if label.strip() == typed]):
        cause = f" names {shown(typed)}, which is not a label of {shown(header.target)}"
        raise OptionError(Option("class_weight"), cause)
    return min(found, key=len)
