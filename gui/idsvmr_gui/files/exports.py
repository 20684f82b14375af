"""Figures, traces and scripts, by the suffix of their file."""

import csv
import io
from pathlib import Path
from typing import cast

import numpy as np

from idsvmr import storage
from idsvmr.analysis.tracing import Event
from idsvmr.base import plots
from idsvmr.base.text import spreadsheet_text
from idsvmr.replay.frames import CANDIDATE, LETTERS, Frame
from idsvmr.replay.projections import Extent, Sketch, projection_for
from idsvmr.replay.scene import Scene
from idsvmr.replay.words import readout
from idsvmr_gui.files.script import SCRIPT_START, script_of

_CLIP_FIELDS = "edit", "title", "classes"
_MARK = "\ufeff"  # tells a spreadsheet that the text is UTF-8
_EVENT_FIELDS = [name for name in Event._fields if name not in ("call", "pair")]


def is_export(path: Path) -> bool:
    """Whether a file starts as an export with its suffix would."""
    texts = {".gif": "GIF8", ".csv": _MARK + ",".join(_CLIP_FIELDS), ".py": SCRIPT_START}
    starts = plots.FORMATS | {suffix: text.encode() for suffix, text in texts.items()}
    with path.open("rb") as file:
        return file.read(100).startswith(starts[path.suffix.lower()])


def write(path: Path, scene: Scene, frame: Frame | None = None, extent: Extent | None = None) -> None:
    """A figure shows this frame and extent; by default, the model in force and all of its rows."""
    if text_of := {".csv": _trace_of, ".py": script_of}.get(path.suffix.lower()):
        with storage.replacing(path) as file:
            file.write(text_of(scene).encode())
    else:
        _write_figure(path, scene, frame or Frame.of(scene.state), extent)


def _trace_of(scene: Scene) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*_CLIP_FIELDS, *_EVENT_FIELDS])
    for number, clip in enumerate(scene.clips[: scene.done], 1):
        for event in clip.trace:
            classes = spreadsheet_text(" / ".join(map(scene.columns.name_of, event.pair or ())))
            values = (getattr(event, name) for name in _EVENT_FIELDS)
            cells = [" ".join(map(str, value)) if isinstance(value, tuple) else value for value in values]
            writer.writerow([number, clip.title, classes, *cells])
    return _MARK + text.getvalue()


def _write_figure(path: Path, scene: Scene, frame: Frame, extent: Extent | None) -> None:
    columns, axes = scene.columns, plots.new_axes()
    projection = projection_for(columns)
    extent = extent or projection.around(frame)
    _draw_sketch(axes, scene, projection.sketch(frame, extent), extent)
    (x, y), letters = projection.points(frame), np.array([*LETTERS, "c"])[frame.sets]
    plots.points(axes, x, y, letters, columns.codes(frame.y) if columns.labels else None)
    candidates = frame.sets == CANDIDATE
    axes.scatter(x[candidates], y[candidates], marker="s", c=plots.INK, zorder=3)
    key = "   ■ candidate" if candidates.any() else ""
    held = columns.codes(frame.y).max(initial=-1) + 1 if columns.labels else 0
    plots.legend(axes, letters, columns.label_names[:held])
    if projection.y_ticks:
        axes.set_yticks(range(len(projection.y_ticks)), [plots.plain(name) for name in projection.y_ticks])
    axes.set(xlim=extent[:2], ylim=extent[2:], title=readout(frame, bool(columns.labels)) + key)
    axes.set(xlabel=plots.plain(projection.x_title), ylabel=plots.plain(projection.y_title))
    plots.save(cast("plots.Figure", axes.figure), path)


def _draw_sketch(axes: "plots.Axes", scene: Scene, sketch: Sketch, extent: Extent) -> None:
    target = scene.columns.target
    if shading := sketch.shading:
        height, width = shading.depth.shape
        grid = np.linspace(*extent[:2], width), np.linspace(*extent[2:], height)
        if shading.classes is None:
            plots.surface(axes, *grid, target.shown(target.low + target.span * shading.depth), target.name)
        else:
            plots.regions(axes, *grid, shading.classes)
    if not scene.columns.labels and sketch.lines:
        (curve,), upper = sketch.lines, sketch.edges[1]
        plots.tube(axes, curve[:, 0], curve[:, 1], upper[0, 1] - curve[0, 1])
        return
    for lines, style in ((sketch.lines, "-"), (sketch.edges, "--")):
        for line in lines:
            axes.plot(*line.T, style, color=plots.INK, linewidth=1)
