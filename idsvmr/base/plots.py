"""Draw points, tubes and surfaces on matplotlib axes, from plain arrays.

matplotlib is imported only when something is drawn, so that the window can share the styles for free.
"""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from idsvmr import storage
from idsvmr.base.text import SET_NAMES, printable, shortened

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


# The sets differ in shape as well as colour. The colours stay apart under the common colour blindnesses.
SET_MARKERS = {"S": "D", "E": "^", "O": "o"}
SET_COLOURS = {"S": "#E69F00", "E": "#CC3311", "O": "#0072B2"}
CLASS_COLOURS = (
    "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00",
    "#F0E442", "#332288", "#999933", "#777777",
)  # fmt: skip
INK = "#222222"
#: The formats, with how a file of each starts.
FORMATS = {".png": b"\x89PNG", ".svg": b"<?xml", ".pdf": b"%PDF"}

_MANY_POINTS = 5000  # more would make a vector file huge


def new_axes() -> "Axes":
    from matplotlib.figure import Figure

    return Figure(figsize=(8.5, 5.5), dpi=130, layout="constrained").subplots()


def plain(text: str) -> str:
    """Keep users' text short, and from being read as a formula."""
    return shortened(printable(text), 40).replace("$", r"\$")


def points(
    axes: "Axes", x: ArrayLike, y: ArrayLike, sets: ArrayLike, classes: ArrayLike | None = None
) -> None:
    """A shape for each set. The colour is the set's too, unless ``classes`` gives each row's class index."""
    x, y, sets = np.asarray(x), np.asarray(y), np.asarray(sets)
    for letter in "OES":
        chosen = sets == letter
        size = float(np.clip(6000 / max(chosen.sum() if letter == "S" else len(x), 1) ** 0.8, 3, 36))
        colours = SET_COLOURS[letter] if classes is None else _class_colours(np.asarray(classes)[chosen])
        axes.scatter(
            x[chosen],
            y[chosen],
            s=size,
            c=colours,
            marker=SET_MARKERS[letter],
            edgecolors="white" if letter == "O" else INK,
            linewidths=size / (40 if letter == "S" else 90),
            zorder=3,
            rasterized=len(x) > _MANY_POINTS,
        )


def legend(axes: "Axes", sets: ArrayLike, class_names: Sequence[str] = ()) -> None:
    """Explain the marks of `points`, beside the axes."""
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

    handles: list[Any] = [
        Line2D([], [], ls="", marker=marker, mec=INK, mfc="white" if class_names else SET_COLOURS[letter])
        for letter, marker in SET_MARKERS.items()
    ]
    names = [f"{letter}: {SET_NAMES[letter]} ({np.sum(np.equal(sets, letter)):,})" for letter in SET_MARKERS]
    if len(class_names) <= len(CLASS_COLOURS):
        handles += [Patch(color=colour) for colour in CLASS_COLOURS[: len(class_names)]]
        names += map(plain, class_names)
    axes.legend(handles, names, loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False)


def tube(axes: "Axes", grid: ArrayLike, values: ArrayLike, epsilon: float) -> None:
    """A curve, and the band in which an error costs nothing."""
    values = np.asarray(values)
    axes.fill_between(grid, values - epsilon, values + epsilon, color=INK, alpha=0.15, linewidth=0, zorder=4)
    axes.plot(grid, values, color=INK, linewidth=1.2, zorder=4)


def surface(axes: "Axes", x: ArrayLike, y: ArrayLike, values: ArrayLike, name: str = "") -> None:
    """A regression over two inputs. ``values`` has a row for each y and a column for each x."""
    filled = axes.contourf(x, y, values, levels=14, cmap="Greys", alpha=0.55)
    axes.figure.colorbar(filled, ax=axes, location="bottom", label=plain(name), shrink=0.6, aspect=40)


def regions(
    axes: "Axes", x: ArrayLike, y: ArrayLike, classes: ArrayLike, decision: ArrayLike | None = None
) -> None:
    """Tint the regions of a grid of class indices. With two classes, ``decision`` adds the margins."""
    classes = np.asarray(classes)
    for index in np.unique(classes):
        inside = (classes == index).astype(float)
        axes.contourf(x, y, inside, levels=[0.5, 1.5], colors=_class_colours([index]), alpha=0.18)
    if decision is not None:
        axes.contour(
            x, y, decision, levels=[-1, 0, 1], colors=INK, linestyles=["--", "-", "--"], linewidths=1
        )


def format_of(path: storage.FilePath) -> str:
    if (suffix := Path(path).suffix.lower()) not in FORMATS:
        raise ValueError(f"a figure's name must end in {', '.join(FORMATS)}, unlike {Path(path).name!r}")
    return suffix


def save(figure: "Figure", path: storage.FilePath) -> None:
    """Write a figure in one step, in the format that its name gives."""
    suffix = format_of(path)
    with storage.replacing(path) as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a box in the figure says as much
        figure.savefig(file, format=suffix[1:])


def _class_colours(indices: ArrayLike) -> list[str]:
    return np.take(CLASS_COLOURS, np.asarray(indices, int), mode="wrap").tolist()
