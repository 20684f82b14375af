"""What a worker needs of a learner, and how Weka's options become the table model's settings."""

from collections.abc import Mapping
from typing import Any, Protocol

from idsvmr.base import Floats, Progress, declarations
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
    """Each option that is named like a declared setting gives that setting. Java has 0 for no window."""
    given = {
        name: each.parse(value) if isinstance(value, str) else value
        for name, each in declarations(TableSettings).items()
        if (value := options.get(spelled(name))) is not None and (name, value) != ("window", 0)
    }
    return TableSettings(
        target=header.target, task=header.rows().task, scale=not options.get("no-scale"), **given
    )
