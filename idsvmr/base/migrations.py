"""How a record saved in an earlier format becomes one of the present format.

Every record that is read, from a model file, a scene, a Weka model or a pickle, passes through `migrate`.
When saved fields or arrays change their name or meaning, append a step to `STEPS`. That raises the format.
"""

from collections.abc import Callable
from typing import Any

#: Is given a record's kind, its fields and its arrays, and changes the last two in place.
Migration = Callable[[str, dict[str, Any], dict[str, Any]], None]

#: STEPS[n - 1] turns format n into format n + 1.
STEPS: list[Migration] = []


def present_format() -> int:
    return len(STEPS) + 1


def migrate(saved_format: int, kind: str, fields: dict[str, Any], arrays: dict[str, Any]) -> None:
    for step in STEPS[saved_format - 1 :]:
        step(kind, fields, arrays)
