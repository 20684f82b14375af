"""Draw the pictures of method.md and traces.md from the real solver: python docs/figures.py"""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from idsvmr import IncrementalSVR
from idsvmr.analysis.tracing import Frame, Trace
from idsvmr.base import SET_NAMES, plots

X = np.array([[0.0], [1], [2], [4], [5], [3]])
y = np.array([0.6, 0.1, 0.9, 0.8, 0.5, 0.2])
SETTINGS = {"C": 2.0, "epsilon": 0.1, "gamma": 0.25}


def draw_model(axes: Axes, frame: Frame, title: str) -> None:
    grid, x, candidate = np.linspace(-0.4, 5.4, 200), frame.X[:, 0], frame.sets == "c"
    plots.tube(axes, grid, frame.decision(grid[:, None]), frame.epsilon)
    plots.points(axes, x, frame.y, frame.sets)
    axes.plot(x[candidate], frame.y[candidate], "*", color=plots.INK, markersize=11)
    for row, place in zip(frame.ids, zip(x, frame.y, strict=True), strict=True):
        axes.annotate(f"#{row}", place, xytext=(5, -9), textcoords="offset points", fontsize=8, zorder=5)
    axes.set(xlabel="x", xlim=(-0.6, 6), ylim=(-0.05, 1.2))
    axes.set_title(title, fontsize=10)


def draw_thetas(axes: Axes, frames: list[Frame]) -> None:
    theta = np.array([frame.theta for frame in frames])
    for row, values in enumerate(theta.T):
        axes.plot(theta[:, -1], values, ".-", color=plots.CLASS_COLOURS[row], label=f"#{row}")
    for letter, at in zip("abcd", theta[:, -1], strict=True):
        axes.axvline(at, color="grey", linewidth=0.5)
        axes.text(at, 1.02, letter, ha="center", transform=axes.get_xaxis_transform())
    axes.set(xlabel="θc, the θ of the new row #5", ylabel="θ", xlim=(0.03, -2.03))
    axes.set_yticks([-2, 0, 2], ["−C", "0", "C"])
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)


def learning(events: Trace) -> Figure:
    figure = Figure(figsize=(10, 5.6), dpi=100, layout="constrained")
    top, bottom = figure.subfigures(2)
    frames = [events.model_at(0, 0), *map(events.model_at, range(len(events)))]
    titles = ["#5 (★) arrives", *(f"#{each.row}: {each.source} → {each.target}" for each in events)]
    panels = top.subplots(1, len(frames), sharey=True)
    for axes, letter, frame, title in zip(panels, "abcd", frames, titles, strict=True):
        draw_model(axes, frame, f"({letter}) {title}")
    panels[0].set_ylabel("y")
    for letter, marker in plots.SET_MARKERS.items():
        panels[-1].plot([], marker, color=plots.SET_COLOURS[letter], label=f"{letter}: {SET_NAMES[letter]}")
    panels[-1].legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    draw_thetas(bottom.subplots(), frames)
    return figure


def main(folder: Path) -> None:
    model = IncrementalSVR(**SETTINGS).fit(X[:5], y[:5])
    with model.trace() as events:
        model.partial_fit(X[5:], y[5:])
    learning(events).savefig(folder / "learning-a-row.png")
    figure = Figure(figsize=(8, 5.5), dpi=90, layout="constrained")
    model.c_path(0.01, 100).plot(figure).savefig(folder / "c-path.png")


if __name__ == "__main__":
    main(Path(__file__).parent / "images")
