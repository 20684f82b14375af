"""The validation curves of a search."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from idsvmr.base import plots, shortened, value_text
from idsvmr.tables.tuning.result import Search

_CLOSE_UP = 1.6  # times the lowest error: the top of epsilon's panel, where differences are small
_GUESSES = {"regression": "mean", "classification": "commonest\nclass"}
_TITLES = {"gamma": "each gamma, at its best epsilon", "epsilon": "each epsilon, at the best gamma"}
_MOST_COLUMNS = 15


def validation_curves(found: Search) -> Figure:
    """The score along C, for each gamma and each epsilon tried with the best column weights; and those."""
    _, gammas, epsilons, _ = found.errors.shape
    panels = ["gamma"] * (gammas > 1 or epsilons == 1) + ["epsilon"] * (epsilons > 1)
    count = len(panels) + bool(found.column_weights)
    figure = Figure(figsize=(2.5 + 4 * count, 4.6), dpi=110, layout="constrained")
    every = figure.subplots(1, count, squeeze=False)[0]
    for axes, name in zip(every, panels, strict=False):
        _draw(axes, found, name, *_curves(found, name))
        if len(panels) > 1:
            axes.set_title(_TITLES[name], fontsize="medium")
    if found.column_weights:
        _draw_weights(every[-1], found.column_weights)
    chosen = (f"{name} = {value_text(found.chosen[name])}" for name in found.searched if name != "rounds")
    folds = f"{found.folds} folds forward in time" if found.time else f"{found.folds}-fold cross-validation"
    figure.suptitle(f"Best by {folds}: {', '.join(chosen)}")
    return figure


def _curves(found: Search, name: str) -> tuple[Any, float]:
    """A curve for each value of this setting, and the highest error worth showing."""
    errors = found.errors[found.best[0]]
    if name == "epsilon":
        curves = errors[found.best[1]]
        return curves, min(np.nanmax(curves), _CLOSE_UP * found.error)
    lowest = np.nan_to_num(np.fmin.reduce(errors, axis=2), nan=np.inf)
    curves = errors[np.arange(len(lowest)), lowest.argmin(axis=1)]
    return curves, max(found.baseline, found.error)


def _draw(axes: Axes, found: Search, name: str, curves: Any, top: float) -> None:
    colours = colormaps["viridis" if name == "gamma" else "plasma"](np.linspace(0, 0.88, len(curves)))
    score, margin = found.score, (top - found.error) / 12
    for value, curve, colour in zip(found.grid[name], curves, colours, strict=True):
        if np.isnan(curve).all():
            continue
        unseen = margin > 0 and not (curve <= top + margin).any()
        label = value_text(value) + " (worse)" * bool(unseen) if name in found.searched else None
        width = 2.4 if value == found.chosen.get(name) else 1.1
        axes.plot(found.grid["C"], score.value(curve), ".-", color=colour, lw=width, ms=4, label=label)
    if found.baseline <= top:
        axes.axhline(score.value(found.baseline), color=plots.INK, ls=":", lw=1, label=_GUESSES[score.task])
    best = found.chosen["C"], score.value(found.error)
    axes.plot(*best, "*", color="white", mec=plots.INK, ms=15, label="best")
    if margin > 0:
        axes.set_ylim(*sorted(map(score.value, (found.error - margin, top + margin))))
    axes.set(xscale="log", xlabel="C", ylabel=f"{score.title} of {plots.plain(found.target)}")
    axes.xaxis.set_major_formatter("{x:g}")
    if "accuracy" in score.name:
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    title = name if name in found.searched else None
    axes.legend(title=title, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def _draw_weights(axes: Axes, weights: dict[str, float]) -> None:
    names = sorted(weights, key=weights.__getitem__)[-_MOST_COLUMNS:]
    labels = [plots.plain(shortened(name, 24)) for name in names]
    axes.barh(range(len(names)), [weights[name] for name in names], 0.6, color=plots.INK, tick_label=labels)
    heaviest = f"the heaviest {len(names)} of {len(weights):,} " * (len(names) < len(weights))
    axes.set_title(f"{heaviest}column weights", fontsize="medium")
