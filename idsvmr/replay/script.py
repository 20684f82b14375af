"""A script that makes a scene's model again, edit by edit. Users' text enters only through `repr`."""

from collections.abc import Iterator
from pprint import pformat
from typing import Any

import numpy as np

from idsvmr.model import Batch, State
from idsvmr.replay.history import HistoryEntry
from idsvmr.replay.scene import Scene
from idsvmr.settings import RESOURCES

SCRIPT_START = '"""Replays a scene of the idsvmr window."""'
_SCALING = '''

def scaled(*values):
    """A row in the file's units, as the model and the rows below have it."""
    row = []
    for value, (_, offset, scale, is_tamed, factor) in zip(values, columns):
        share = np.float64(value - offset) / scale
        row.append(factor * (tamed(share) if is_tamed else share))
    return row

'''


def script_of(scene: Scene) -> str:
    start, columns = scene.start, scene.columns
    estimator = f"Incremental{scene.first_frame.presentation.estimator}"
    settings = {name: value for name, value in start.settings.parameters.items() if name not in RESOURCES}
    scales = [(it.name, it.offset, it.scale, it.is_tamed, it.factor) for it in columns.numeric]
    lines = [
        SCRIPT_START,
        f"\nimport numpy as np\n\nfrom idsvmr import {estimator}\nfrom idsvmr.base.taming import tamed\n",
        "# Each column's name, offset, scale, whether it is tamed, and factor. Dates are days since 1970.",
        f"columns = {pformat(scales, width=100)}",
        _SCALING,
        f"model = {estimator}({_keywords(settings)})",
    ]
    if len(start.ids):
        lines.append(_learning(start.batch))
    for entry in scene.in_force:
        lines += _calls(entry, start)
    if len(scene.state.ids):
        lines.append('\nprint({name: int((model.sets_ == name).sum()) for name in "SEO"})')
    return "\n".join(lines) + "\n"


def _calls(entry: HistoryEntry, start: State) -> Iterator[str]:
    edit = entry.edit
    if edit.settings:
        verb = "retune" if entry.before.next_id else "set_params"  # until a row is learned, it is not fitted
        yield f"model.{verb}({_keywords(edit.settings)})"
    if edit.forget:
        yield f"model.forget({_renumbered(edit.forget, start)})"
    if edit.amend:
        yield f"model.amend({_renumbered([edit.amend[0]], start)}, y={[edit.amend[1]]!r})"
    if edit.X:
        yield _learning(Batch(np.array(edit.X), np.array(edit.y), np.array(edit.weights or 1.0)))


def _learning(rows: Batch) -> str:
    weighted = {} if np.all(rows.weights == 1) else {"sample_weight": rows.weights}
    parts = [f"{name}={_listed(values)}" for name, values in ({"X": rows.X, "y": rows.y} | weighted).items()]
    if len(rows.y) == 1:
        return f"model.partial_fit({', '.join(parts)})"
    return "model.partial_fit(\n" + "".join(f"    {part},\n" for part in parts) + ")"


def _listed(values: Any) -> str:
    return pformat(values.tolist(), compact=True, width=100).replace("\n", "\n      ")


def _renumbered(ids: list[int], start: State) -> list[int]:
    """A saved model's ids may have gaps, and the script's count from 0."""
    return [int(start.ids.searchsorted(row)) + max(row - start.next_id, 0) for row in ids]


def _keywords(values: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in values.items())
