"""Frames put into words. Classification speaks of α and y · f(x), and regression of θ and h."""

from idsvmr.replay.columns import Columns
from idsvmr.replay.frames import SET_NAMES, Frame

_MOST_INPUTS = _MOST_PAIRS = 6


def rounded(number: float, digits: int = 3) -> str:
    """With no exponent for numbers such as 1000."""
    return f"{float(f'{number:.{digits}g}') + 0.0:.12g}"


def sentence(text: str) -> str:
    """Begin with a capital, unless with a symbol such as ε."""
    return text[:1].upper() + text[1:] if text[:1].isascii() else text


def shortened(name: str, length: int) -> str:
    return name if len(name) <= length else name[: length - 1] + "…"


def readout(frame: Frame, classifies: bool) -> str:
    kernel = frame.kernel
    parts = [f"C = {rounded(frame.C)}", *([] if classifies else [f"ε = {rounded(frame.epsilon)}"])]
    parts.append(f"{kernel.name}, γ = {rounded(kernel.gamma)}" if "gamma" in kernel.settings else kernel.name)
    return "   ".join(parts)


def row_details(frame: Frame, place: int, columns: Columns) -> list[str]:
    values = list(zip(columns.inputs, frame.X[place], strict=True))
    lines = [f"#{frame.ids[place]}: {SET_NAMES[frame.sets[place]]}"]
    lines += [f"{axis.name} = {axis.shown(value):.5g}" for axis, value in values[:_MOST_INPUTS]]
    lines += ["…"] * (len(values) > _MOST_INPUTS)
    y = frame.y[place]
    target = columns.name_of(y) if columns.labels else f"{columns.target.shown(y):.5g}"
    lines.append(f"{columns.target.name} = {target}")
    states = []
    for pair, machine in frame.machines.items():
        for k in (machine.rows == place).nonzero()[0]:
            theta, h, sign = machine.theta[k], machine.h[k], machine.y[k]
            if pair is None:
                states.append(f"θ = {theta:.4g}, h = {h:.4g}")
            else:
                rival = columns.name_of(pair[0] if sign > 0 else pair[1])
                states.append(f"against {rival}: α = {abs(theta):.4g}, y · f(x) = {sign * h + 1:.4g}")
    return lines + states[:_MOST_PAIRS]
