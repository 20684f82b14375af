"""The picture of a C path."""

from collections.abc import Iterable

import numpy as np
from matplotlib.figure import Figure

from idsvmr.analysis.tracing import Frame
from idsvmr.base import SET_NAMES, Floats, Ints, counted
from idsvmr.base.plots import CLASS_COLOURS, INK, SET_COLOURS

_MOST_CURVES = 150


def draw(frames: Iterable[Frame], ids: Ints, breakpoints: Floats, figure: Figure | None) -> Figure:
    Cs, w0, shares, sizes = map(np.array, zip(*map(_summary, frames), strict=True))
    if figure is None:
        from matplotlib import pyplot  # chooses a backend, which a given figure does not need

        figure = pyplot.figure(figsize=(8, 6.5), layout="constrained")
    top, middle, bottom = figure.subplots(3, sharex=True, height_ratios=(5, 2, 2))
    top.set_prop_cycle(color=CLASS_COLOURS)
    top.plot(Cs, shares, linewidth=1)
    rows, shown = len(ids), shares.shape[1]
    if rows <= len(CLASS_COLOURS):
        top.legend([f"#{row}" for row in ids], loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    curves = counted(rows, "row") if shown == rows else f"{shown} of {rows:,} rows"
    top.set(
        ylabel="θ as a share of its bound", title=f"{counted(len(breakpoints), 'breakpoint')}; θ of {curves}"
    )
    for (letter, colour), counts in zip(SET_COLOURS.items(), sizes.T, strict=True):
        middle.step(Cs, counts, where="post", color=colour, label=f"{letter}: {SET_NAMES[letter]}")
    middle.locator_params("y", integer=True)
    middle.set(ylabel="rows", ylim=(0, None))
    middle.legend(loc="lower center", bbox_to_anchor=(0.5, 0.95), ncols=3, frameon=False)
    bottom.plot(Cs, w0, color=INK)
    bottom.vlines(breakpoints, 0, 0.12, color="grey", linewidth=0.6, transform=bottom.get_xaxis_transform())
    bottom.margins(y=0.2)
    bottom.set(xlabel="C, with a tick at each breakpoint", ylabel="w₀", xscale="log", xlim=(Cs[0], Cs[-1]))
    return figure


def _summary(frame: Frame) -> tuple[float, float, Floats, list[int]]:
    shown = slice(None, None, -(-len(frame.ids) // _MOST_CURVES))
    shares = frame.theta[shown] / np.maximum(frame.hi, -frame.lo)[shown]
    return frame.C, frame.w0, shares, [int(np.count_nonzero(frame.sets == name)) for name in SET_COLOURS]
