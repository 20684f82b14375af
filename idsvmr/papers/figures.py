"""The figures of `idsvmr reproduce`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from idsvmr.base import plots
from idsvmr.papers import classification, regression
from idsvmr.papers.datasets import Dataset
from idsvmr.papers.methods import Method, exact_svm

_OURS, _THEIRS = plots.CLASS_COLOURS[:2]


def of_regression(runs: pd.DataFrame, data: Mapping[str, Dataset]) -> dict[str, Figure]:
    """Each shuffle's RMSE and their mean, beside the published one."""
    figure = Figure(
        figsize=(2 + 2.4 * len(data), 1.6 + 0.34 * runs.model.nunique()), dpi=110, layout="constrained"
    )
    for axes, name in zip(figure.subplots(1, len(data), sharey=True, squeeze=False)[0], data, strict=True):
        own = runs[runs.dataset == name]
        means = regression.summarise(own)
        models = means.model.map(regression.MODELS)
        axes.plot(own.rmse, own.model.map(regression.MODELS), ".", color=_OURS, alpha=0.35, label="a shuffle")
        axes.plot(means.rmse, models, "|", color=_OURS, ms=16, mew=2.5, label="their mean")
        published = means.published_rmse.where(means.model.isin(regression.TABLE_2))
        axes.plot(published, models, "D", color=_THEIRS, mec=plots.INK, mew=0.5, label="published")
        axes.set(title=name, xlabel="RMSE", ylim=(runs.model.nunique() - 0.5, -0.5))
        axes.locator_params("x", nbins=4)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    return {"regression": figure}


def of_classification(runs: pd.DataFrame, data: Mapping[str, Dataset]) -> dict[str, Figure]:
    figures = {}
    if classification.PLANE in data:
        figures["glass"] = _surfaces(data[classification.PLANE], runs[runs.dataset == classification.PLANE])
    if (runs.table == 2).any():
        figures["additions"] = _additions(classification.summarise(runs[runs.table == 2]))
    return figures


def _surfaces(data: Dataset, runs: pd.DataFrame) -> Figure:
    """The paper's Figure 5, on the shuffle where most support vectors are missed."""
    shuffle = int(runs.groupby("shuffle").missed.sum().idxmax())
    rows, sizes = data.shuffled(shuffle), classification.SIZES[1, classification.PLANE]
    before, _ = next(classification.stages(rows, sizes, "refit"))
    panels = {f"the original {sizes[0]} rows": (before, sizes[0])}
    for model in runs.model.unique():
        *_, (after, _) = classification.stages(rows, sizes, model)
        panels[classification.MODELS[model]] = after, sum(sizes)
    columns = min(len(panels), 3)
    lines = -(-len(panels) // columns)
    figure = Figure(figsize=(3.7 * columns, 0.8 + 3.2 * lines), dpi=100, layout="constrained")
    for index, (title, (method, count)) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(lines, columns, index, title=title)
        _surface(axes, method, Dataset(rows.X[:count], rows.y[:count]), sizes[0])
    figure.suptitle(f"Glass (2-4), shuffle {shuffle}: before and after {sizes[1]} more rows")
    figure.supylabel("aluminium (input 4)")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False)
    return figure


def _surface(axes: Axes, method: Method, rows: Dataset, original: int) -> None:
    side = np.linspace(-0.03, 1.03, 200)
    mesh = np.stack(np.meshgrid(side, side), axis=-1).reshape(-1, 2)
    decision = method.model.decision_function(mesh).reshape(len(side), -1)
    plots.regions(axes, side, side, (decision > 0).astype(int), decision)
    for label, colour in zip(np.unique(rows.y), plots.CLASS_COLOURS, strict=False):
        axes.plot(*rows.X[rows.y == label].T, "o", color=colour, ms=3.5, label=f"{label} glass")
    lost = classification.missed(rows, exact_svm().fit(*rows).support_, method.support())
    marks: dict[str, tuple[Any, str, str]] = {
        "added": (slice(original, None), "+", plots.INK),
        "support vector": (method.support(), "o", plots.INK),
        "missed support vector": (lost, "s", plots.SET_COLOURS["E"]),
    }
    for label, (places, marker, colour) in marks.items():
        size, width = (11, 2) if marker == "s" else (7, 0.7)
        axes.plot(*rows.X[places].T, marker, mec=colour, mfc="none", ms=size, mew=width, label=label)
    axes.set_xlabel("sodium (input 2)")


def _additions(summary: pd.DataFrame) -> Figure:
    """The paper's Table 2: what each addition costs, and what is lost on the way."""
    measures = {"accuracy": "accuracy (%)", "missed": "support vectors missed", "ms": "CPU time (ms)"}
    sets = summary.assign(ms=1000 * summary.seconds).groupby("dataset", sort=False)
    figure = Figure(figsize=(11, 0.6 + 2.9 * len(sets)), dpi=100, layout="constrained")
    for line, (name, own) in zip(figure.subplots(len(sets), 3, squeeze=False), sets, strict=True):
        for axes, (measure, label) in zip(line, measures.items(), strict=True):
            for model, stages in own.groupby("model", sort=False):
                index = list(classification.MODELS).index(model)
                look = {"color": plots.CLASS_COLOURS[index], "marker": "soD^x"[index], "ms": 11 - 1.6 * index}
                axes.plot(
                    stages.rows, stages[measure], mfc="none", label=classification.MODELS[model], **look
                )
            axes.set(title=name, xlabel="rows learned", ylabel=label, xticks=own.rows.unique())
        line[-1].set_ylim(0)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False)
    return figure
