"""Figures, traces and scripts, by the suffix of their file."""

import csv
import io
from pathlib import Path
from typing import cast

import numpy as np

from idsvmr import storage
from idsvmr.analysis.tracing import Event
from idsvmr.base import plots, spreadsheet_text
from idsvmr.replay.frames import CANDIDATE, LETTERS, SceneFrame
from idsvmr.replay.projections import Extent, Projection, Shapes, projection_for
from idsvmr.replay.scene import Scene
from idsvmr.replay.script import SCRIPT_START, script_of
from idsvmr.replay.text import readout
from idsvmr.replay.ticks import ticks_of

_MOST_TICKS, _MOST_DATES_ACROSS = 10, 6
_ENTRY_FIELDS = "edit", "title", "classes"
_BYTE_ORDER_MARK = "\ufeff"  # tells a spreadsheet that the text is UTF-8
_EVENT_FIELDS = [name for name in Event._fields if name not in ("call", "pair")]


def is_export(path: Path) -> bool:
    """Whether a file starts as an export with its suffix would."""
    texts = {".gif": "GIF8", ".csv": _BYTE_ORDER_MARK + ",".join(_ENTRY_FIELDS), ".py": SCRIPT_START}
    starts = plots.FORMATS | {suffix: text.encode() for suffix, text in texts.items()}
    with path.open("rb") as file:
        return file.read(100).startswith(starts[path.suffix.lower()])


def write(path: Path, scene: Scene, frame: SceneFrame | None = None, extent: Extent | None = None) -> None:
    """A figure shows this frame and extent; by default, the model in force and all of its rows."""
    if text_of := {".csv": _trace_of, ".py": script_of}.get(path.suffix.lower()):
        with storage.replacing(path) as file:
            file.write(text_of(scene).encode())
    else:
        _write_figure(path, scene, frame or SceneFrame.of(scene.state), extent)


def _trace_of(scene: Scene) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*_ENTRY_FIELDS, *_EVENT_FIELDS])
    for number, entry in enumerate(scene.in_force, 1):
        for event in entry.trace:
            classes = spreadsheet_text(scene.columns.name_of_pair(event.pair))
            values = (getattr(event, name) for name in _EVENT_FIELDS)
            cells = [" ".join(map(str, value)) if isinstance(value, tuple) else value for value in values]
            writer.writerow([number, entry.title, classes, *cells])
    return _BYTE_ORDER_MARK + text.getvalue()


def _write_figure(path: Path, scene: Scene, frame: SceneFrame, extent: Extent | None) -> None:
    columns, axes = scene.columns, plots.new_axes()
    projection = projection_for(columns)
    extent = extent or projection.around(frame)
    _draw_shapes(axes, scene, projection.shapes(frame, extent), extent)
    (x, y), letters = projection.points(frame), np.array(LETTERS)[frame.sets]
    codes = columns.codes(frame.y) if columns.labels else None
    plots.points(axes, x, y, letters, codes)
    candidates = frame.sets == CANDIDATE
    axes.scatter(x[candidates], y[candidates], marker="s", c=plots.INK, zorder=3)
    key = "   ■ candidate" if candidates.any() else ""
    plots.legend(axes, letters, () if codes is None else columns.label_names[: codes.max(initial=-1) + 1])
    _set_ticks(axes, projection, extent)
    axes.set(xlim=extent[:2], ylim=extent[2:], title=readout(frame) + key)
    axes.set(xlabel=plots.plain(projection.x_title), ylabel=plots.plain(projection.y_title))
    plots.save(cast("plots.Figure", axes.figure), path)


def _set_ticks(axes: "plots.Axes", projection: Projection, extent: Extent) -> None:
    is_dated = projection.across and projection.across.is_date
    across = ticks_of(projection.across, *extent[:2], _MOST_DATES_ACROSS if is_dated else _MOST_TICKS)
    up = list(enumerate(projection.y_ticks)) or ticks_of(projection.up, *extent[2:], _MOST_TICKS)
    for side, ticks in ((axes.xaxis, across), (axes.yaxis, up)):
        if ticks is not None:
            side.set_ticks([place for place, _ in ticks], [plots.plain(text) for _, text in ticks])


def _draw_shapes(axes: "plots.Axes", scene: Scene, shapes: Shapes, extent: Extent) -> None:
    target = scene.columns.target
    if shading := shapes.shading:
        height, width = shading.depth.shape
        grid = np.linspace(*extent[:2], width), np.linspace(*extent[2:], height)
        if shading.classes is None:
            plots.surface(axes, *grid, target.shown(target.low + target.span * shading.depth), target.name)
        else:
            plots.regions(axes, *grid, shading.classes)
    if shapes.band is not None and len(shapes.edges) == 2:  # a tube
        (curve,), upper = shapes.lines, shapes.edges[1]
        plots.tube(axes, curve[:, 0], curve[:, 1], upper[0, 1] - curve[0, 1])
        return
    for lines, style in ((shapes.lines, "-"), (shapes.edges, "--")):
        for line in lines:
            axes.plot(*line.T, style, color=plots.INK, linewidth=1)
