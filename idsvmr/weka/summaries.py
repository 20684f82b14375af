"""The text that Weka shows for a trained model."""

from collections.abc import Mapping
from typing import Any

from idsvmr.base.text import counted
from idsvmr.tables.model import TableModel

_SETS = {"S": "support", "E": "error", "O": "other"}
_PLACES = {
    "regression": ("on the edge of the tube", "outside the tube", "inside the tube"),
    "classification": ("on the margin", "inside the margin, or wrong", "clear of the margin"),
}


def laid_out(title: str, facts: Mapping[str, str], *paragraphs: list[str]) -> str:
    """
    >>> print(laid_out("BAR", {"Target": "price"}, [], ["A note."]), end="")
    BAR
    <BLANKLINE>
    Target:    price
    <BLANKLINE>
    A note.
    """
    lines = [f"{name + ':':<10} {fact}" for name, fact in facts.items()]
    return "\n\n".join("\n".join(each) for each in ([title], lines, *paragraphs) if each) + "\n"


def without_rows(name: str) -> str:
    return f"{name}: The model holds no rows to learn from.\n"


def settings_line(settings: Mapping[str, Any], tuned: bool) -> str:
    """
    >>> settings_line({"C": 2.0, "kernel": "rbf", "gamma": 2 / 3}, tuned=True)
    'C = 2, kernel = rbf, gamma = 0.6667 (tuned by cross-validation)'
    """
    parts = (
        f"{name} = {value if isinstance(value, str) else _rounded(value)}" for name, value in settings.items()
    )
    return ", ".join(parts) + " (tuned by cross-validation)" * tuned


def _rounded(value: float) -> str:
    return f"{float(f'{value:.4g}'):g}"


def set_sizes(model: TableModel) -> dict[str, int]:
    sets = model.sets_
    return {name: int((sets == name).sum()) for name in _SETS}


def machine_summary(name: str, model: TableModel, tuned: bool) -> str:
    if not model.state.weights.any():
        return without_rows(name)
    settings, task, sizes = model.settings, model.schema.task, set_sizes(model)
    costs = {"C": settings.C} | ({"epsilon": settings.epsilon} if task == "regression" else {})
    kernel = {"kernel": settings.kernel, **model.state.kernel.settings}
    facts = {
        "Target": model.schema.target,
        "Settings": settings_line({**costs, **kernel}, tuned),
        "Holds": f"{counted(len(model.rows), 'row')} of {counted(model.encoder.width, 'input')}",
    }
    notes = model.notes_
    if task == "classification":
        facts["Classes"] = ", ".join(model.classes_.tolist())
    elif not sizes["S"] + sizes["E"]:
        notes = ["Every row is inside the tube, so the model predicts the middle of the targets.", *notes]
    sets = [
        f"{size:>9,}  {letter}  {_SETS[letter]:<7}  {place}"
        for (letter, size), place in zip(sizes.items(), _PLACES[task], strict=True)
    ]
    return laid_out(f"{name}: exact incremental support vector {task}", facts, sets, notes)
