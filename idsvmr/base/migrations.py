"""How a record saved in an earlier format becomes one of the present format.

Every record that is read, from a model file, a scene, a Weka model or a pickle, passes through `migrate`.
When saved fields or arrays change their name or meaning, append a step to `STEPS`. That raises the format.
"""

from collections.abc import Callable
from typing import Any

#: Is given a record's kind, its fields and its arrays, and changes the last two in place.
Migration = Callable[[str, dict[str, Any], dict[str, Any]], None]


def _name_the_scaling(kind: str, fields: dict[str, Any], arrays: dict[str, Any]) -> None:
    """Format 1 scaled only by range, and never learned from a column of very many labels.

    It also filled blanks differently, and took any far value for missing. So its solution may not fit the
    rows as they are now encoded, and `earlier_encoding` lets it be solved again.
    """
    if kind != "TableModel":
        return
    table, weights = fields["table"], arrays["row_weights"]
    table["settings"]["scale"] = table["settings"]["scale"] and "range"
    table |= {"label_type": "", "earlier_encoding": True}
    for column, cells in zip(table["columns"], arrays["cells"], strict=True):
        if (column["kind"], column["role"]) == ("nominal", "input"):
            counted = (cells >= 0) & (weights > 0)
            labels = len(set(cells[counted].tolist()))
            if labels > min(200, max(20, weights[counted].clip(1).sum() / 2)):
                column["role"] = "id"
            elif labels > max(20, counted.sum() / 2):  # its labels recurred only by their rows' weights
                table["settings"].setdefault("input", []).append(column["name"])


#: STEPS[n - 1] turns format n into format n + 1.
STEPS: list[Migration] = [_name_the_scaling]


def present_format() -> int:
    return len(STEPS) + 1


def migrate(saved_format: int, kind: str, fields: dict[str, Any], arrays: dict[str, Any]) -> None:
    for step in STEPS[saved_format - 1 :]:
        step(kind, fields, arrays)
