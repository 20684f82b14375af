"""The validation curves of a search."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from idsvmr.base import plots, value_text
from idsvmr.tables.tuning.search import Search

_CLOSE_UP = 1.6  # times the lowest error: the top of epsilon's panel, where differences are small
# By task: the error's name, the baseline's, and whether the error is a share.
_WORDING = {
    "regression": ("RMSE of {}", "mean", False),
    "classification": ("wrong labels", "commonest\nclass", True),
}
_TITLES = {"gamma": "each gamma, at its best epsilon", "epsilon": "each epsilon, at the best gamma"}


def validation_curves(found: Search) -> Figure:
    """The error along C: for each gamma at its best epsilon, and for each epsilon at the best gamma."""
    gammas, epsilons, _ = found.errors.shape
    panels = ["gamma"] * (gammas > 1 or epsilons == 1) + ["epsilon"] * (epsilons > 1)
    figure = Figure(figsize=(2.5 + 4.5 * len(panels), 4.6), dpi=110, layout="constrained")
    for axes, name in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
        _draw(axes, found, name, *_curves(found, name))
        if len(panels) > 1:
            axes.set_title(_TITLES[name], fontsize="medium")
    chosen = (f"{name} = {value_text(value)}" for name, value in found.chosen.items())
    figure.suptitle(f"Best by {found.folds}-fold cross-validation: {', '.join(chosen)}")
    return figure


def _curves(found: Search, name: str) -> tuple[Any, float]:
    """A curve for each value of this setting, and the highest error worth showing."""
    if name == "epsilon":
        curves = found.errors[found.best[0]]
        return curves, min(np.nanmax(curves), _CLOSE_UP * found.error)
    lowest = np.nan_to_num(np.fmin.reduce(found.errors, axis=2), nan=np.inf)
    return found.errors[np.arange(len(lowest)), lowest.argmin(axis=1)], max(found.baseline, found.error)


def _draw(axes: Axes, found: Search, name: str, curves: Any, top: float) -> None:
    colours = colormaps["viridis" if name == "gamma" else "plasma"](np.linspace(0, 0.88, len(curves)))
    measure, guess, is_share = _WORDING[found.task]
    margin = (top - found.error) / 12
    for value, curve, colour in zip(found.grid[name], curves, colours, strict=True):
        unseen = margin > 0 and not (curve <= top + margin).any()
        label = value_text(value) + " (worse)" * bool(unseen) if name in found.searched else None
        width = 2.4 if value == found.chosen.get(name) else 1.1
        axes.plot(found.grid["C"], curve, ".-", color=colour, linewidth=width, markersize=4, label=label)
    if found.baseline <= top:
        axes.axhline(found.baseline, color=plots.INK, linestyle=":", linewidth=1, label=guess)
    axes.plot(found.chosen["C"], found.error, "*", color="white", mec=plots.INK, ms=15, label="best")
    if margin > 0:
        axes.set_ylim(found.error - margin, top + margin)
    axes.set(xscale="log", xlabel="C", ylabel=measure.format(plots.plain(found.target)))
    axes.xaxis.set_major_formatter("{x:g}")
    if is_share:
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    title = name if name in found.searched else None
    axes.legend(title=title, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
