"""Frames and rows as text."""

from idsvmr.base import SET_NAMES, SYMBOLS, rounded
from idsvmr.replay.columns import Columns
from idsvmr.replay.frames import LETTERS, SceneFrame

_MOST_INPUTS = _MOST_PAIRS = 6  # lines in a tooltip


def sentence(text: str) -> str:
    """Begin with a capital, unless with a symbol such as ε."""
    return text[:1].upper() + text[1:] if text[:1].isascii() else text


def readout(frame: SceneFrame) -> str:
    """The settings at this frame, as in "C = 1   ε = 0.1   rbf, γ = 2"."""
    kernel, names = frame.kernel, frame.presentation.path_settings
    parts = [f"{SYMBOLS.get(name, name)} = {rounded(getattr(frame, name))}" for name in names]
    parts.append(f"{kernel.name}, γ = {rounded(kernel.gamma)}" if "gamma" in kernel.settings else kernel.name)
    return "   ".join(parts)


def row_details(frame: SceneFrame, place: int, columns: Columns) -> list[str]:
    values = list(zip(columns.inputs, frame.X[place], strict=True))
    lines = [f"#{frame.ids[place]}: {SET_NAMES[LETTERS[frame.sets[place]]]}"]
    lines += [f"{axis.name} = {axis.text(value)}" for axis, value in values[:_MOST_INPUTS]]
    lines += ["…"] * (len(values) > _MOST_INPUTS)
    lines.append(f"{columns.target.name} = {columns.target_text(frame.y[place])}")
    states, shown = [], frame.presentation
    for pair, machine in frame.machines.items():
        for k in (machine.rows == place).nonzero()[0]:
            size, margin = shown.coefficient(machine.theta[k]), shown.margin(machine.y[k], machine.h[k])
            rival = f"against {columns.target_text(pair[0 if machine.y[k] > 0 else 1])}: " if pair else ""
            states.append(f"{rival}{shown.coefficient_name} = {size:.4g}, {shown.margin_name} = {margin:.4g}")
    return lines + states[:_MOST_PAIRS]
