"""What a worker needs of a learner, and how Weka's options become the table model's settings."""

from collections.abc import Mapping
from typing import Any, Protocol

from idsvmr.base.arrays import Floats
from idsvmr.base.progress import Progress
from idsvmr.tables.rows import TableRows
from idsvmr.tables.settings import TableSettings
from idsvmr.weka.header import Header


class Model(Protocol):
    header: Header

    def build(self, rows: TableRows, progress: Progress) -> None: ...

    def predict(self, rows: TableRows, progress: Progress) -> Floats:
        """For each row a number or a class distribution; NaN or zeros, as in Weka, if nothing is known."""

    def snapshot(self) -> bytes: ...

    def restore(self, snapshot: bytes) -> None: ...

    def summary(self) -> str: ...

    def measures(self) -> Mapping[str, float]: ...


def table_settings(header: Header, options: Mapping[str, Any]) -> TableSettings:
    given = {name: options[name] for name in ("kernel", "C", "epsilon", "degree", "coef0") if name in options}
    return TableSettings(
        target=header.target,
        task="classification" if header.classifies else "regression",
        scale=not options.get("no-scale"),
        window=options.get("window") or None,
        gamma=_gamma(options.get("gamma", TableSettings.gamma)),
        **given,
    )


def _gamma(text: str) -> float | str:
    try:
        return text if text in ("root", "auto", "scale") else float(text)
    except ValueError:
        raise ValueError(f"-gamma takes a number, root, auto or scale, not {text!r}") from None
