"""Support vector machines that learn a row, forget a row or change C exactly, without retraining."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from idsvmr.estimators.classification import IncrementalSVC as IncrementalSVC
    from idsvmr.estimators.regression import IncrementalSVR as IncrementalSVR
    from idsvmr.estimators.search.cv import PathSearchCV as PathSearchCV
    from idsvmr.io.reading import read_table as read_table
    from idsvmr.tables.model import TableModel as TableModel

# Each name is imported when first used, so that a command loads only the libraries it needs.
_HOMES = {
    "IncrementalSVC": "estimators.classification",
    "IncrementalSVR": "estimators.regression",
    "PathSearchCV": "estimators.search.cv",
    "TableModel": "tables.model",
    "read_table": "io.reading",
}
__all__ = ["IncrementalSVC", "IncrementalSVR", "PathSearchCV", "TableModel", "load", "read_table"]


def __getattr__(name: str) -> Any:
    if name == "storage":
        return import_module("idsvmr.storage")
    if name not in _HOMES:
        raise AttributeError(f"module 'idsvmr' has no attribute {name!r}")
    return getattr(import_module(f"idsvmr.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__


def load(path: str | os.PathLike[str]) -> Any:
    """Read a model that `save` or the command line wrote, ready to learn on. No code in the file is run."""
    from idsvmr import storage

    record = storage.read(path)
    if record.kind not in _HOMES or not hasattr(__getattr__(record.kind), "from_record"):
        raise storage.ModelFileError(
            f"The file holds a {record.kind[:40]!r}, which is no model of this version."
        )
    return __getattr__(record.kind).from_record(record)
