"""Time the window's frames beside matplotlib's with blitting, and its answers while the solver is busy.

Run: python -m benchmarks.frames [--rows N]

Both canvases are 1200 × 700 pixels and play the same traced edits at 60 frames a second. Each works out its
own frames from the trace, and the time is the processor's. No display is needed.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import numpy as np
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from PySide6.QtCore import QEventLoop, QSettings, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.sets import friedman
from idsvmr.base import plots
from idsvmr.model import Batch, fitted
from idsvmr.replay import examples
from idsvmr.replay.columns import Axis, Columns
from idsvmr.replay.edits import add, forget, retune
from idsvmr.replay.playback import Moment, Playback
from idsvmr.replay.projections import projection_for
from idsvmr.replay.scene import Scene
from idsvmr.solver import SETS
from idsvmr_gui.app import application
from idsvmr_gui.view_state import ViewState
from idsvmr_gui.views.canvas import Canvas
from idsvmr_gui.views.style import ViewStyle
from idsvmr_gui.window import Window

SIZE, FRAMES, RUNS = (1200, 700), 60, 3
FOLDER = tempfile.TemporaryDirectory()  # for the windows' settings
Painter = Callable[[Moment], None]


def scene_of(kind: str, count: int) -> Scene:
    """A stray point is added and forgotten."""
    random = np.random.default_rng(0)
    if kind == "surface":
        rows, stray = examples.moons(random, count, 0.12), add([0.7, 0.9], 1)
        scene = Scene(kind, examples.CLASSES, fitted(examples.classification(), rows))
    else:
        rows, stray = examples.sine(random, count), add([0.7], 0.8)
        scene = Scene(kind, examples.LINE, fitted(examples.regression(), rows))
    scene.perform(stray)
    scene.perform(forget(count))
    return scene


def moments(scene: Scene) -> Iterator[Moment]:
    """The whole history in one second, so that many of the frames begin a new migration."""
    playback = Playback(scene)
    playback.seek(0)
    playback.head_for(scene.length, 1.0)
    for _ in range(FRAMES):
        playback.advance(1 / FRAMES)
        yield playback.moment


def ours(scene: Scene) -> Painter:
    canvas = Canvas(ViewState(scene, ViewStyle()))
    canvas.resize(*SIZE)
    canvas.show()
    return lambda moment: canvas.view.show(moment)  # which keeps the canvas alive


def whole_window(scene: Scene) -> Painter:
    window = new_window()
    window.session.load(scene)

    def paint(moment: Moment) -> None:
        window.session.view.show(moment)
        window.session.moved.emit()

    return paint


def blitting(scene: Scene) -> Painter:
    """The axes are drawn once, and a few artists are updated in place."""
    canvas = FigureCanvasQTAgg(Figure(layout="constrained"))
    canvas.resize(*SIZE)
    canvas.show()
    projection, axes = projection_for(scene.columns), canvas.figure.subplots()
    extent, colours = projection.home, to_rgba_array(plots.CLASS_COLOURS)
    image = axes.imshow([[0]], extent=extent, origin="lower", aspect="auto", interpolation="bilinear")
    (band,) = axes.fill([0], [0], alpha=0.15)
    lines, edges = (axes.add_collection(LineCollection([], colors="k", linestyles=ls)) for ls in ("-", "--"))
    sets = [axes.scatter([], [], s=20, marker=plots.SET_MARKERS[letter]) for letter in SETS]
    axes.set(xlim=extent[:2], ylim=extent[2:])
    for artist in (image, band, lines, edges, *sets):
        artist.set_animated(True)
    QApplication.processEvents()
    canvas.draw()
    background = canvas.copy_from_bbox(axes.bbox)

    def paint(moment: Moment) -> None:
        frame = moment.frame
        shapes, points = projection.shapes(frame, extent), np.column_stack(projection.points(frame))
        if shapes.shading:
            pixels = colours[shapes.shading.classes]
            pixels[..., 3] = 0.2 * shapes.shading.depth
            image.set_data((255 * pixels).astype(np.uint8))
        else:
            band.set_xy(shapes.band)
        lines.set_segments(shapes.lines)
        edges.set_segments(shapes.edges)
        for kind, markers in enumerate(sets):
            markers.set_offsets(points[frame.sets == kind])
            if shapes.shading:
                markers.set_facecolor(colours[frame.y[frame.sets == kind]])
        canvas.restore_region(background)
        for artist in (image if shapes.shading else band, lines, edges, *sets):
            axes.draw_artist(artist)
        canvas.blit(axes.bbox)

    return paint


def milliseconds(scene: Scene, paint: Painter) -> float:
    start = time.process_time()
    for moment in moments(scene):
        paint(moment)
        QApplication.processEvents()
    return 1000 * (time.process_time() - start) / FRAMES


def time_frames() -> None:
    print(f"{'ms a frame':<16}{'canvas':>8}{'matplotlib':>12}{'ratio':>8}{'whole window':>14}")
    for kind in ("surface", "tube"):
        scenes = [scene_of(kind, count) for count in (500, 5000)]
        players = [(scene, make(scene)) for scene in scenes for make in (ours, blitting, whole_window)]
        runs = [[milliseconds(*player) for player in players] for _ in range(1 + RUNS)]  # the first warms up
        small, large = np.median(runs[1:], axis=0).reshape(2, 3)
        for count, (canvas, peer, window) in (("500", small), ("5,000", large)):
            print(f"{f'{kind}, {count}':<16}{canvas:8.1f}{peer:12.1f}{canvas / peer:8.2f}{window:14.1f}")
        canvas, peer, window = large / small
        print(f"{'  5,000 / 500':<16}{canvas:8.2f}{peer:12.2f}{'':8}{window:14.2f}")
        QApplication.closeAllWindows()


def new_window() -> Window:
    window = Window(QSettings(str(Path(FOLDER.name, "settings.ini")), QSettings.Format.IniFormat), str)
    window.files.may_discard = lambda: True
    window.showNormal()
    window.resize(1280, 720)
    return window


def waits(busy: Callable[[], bool], patience: float = np.inf) -> list[float]:
    """The gaps between the window's turns at its events, for as long as it is busy."""
    loop, timer, times = QEventLoop(), QTimer(interval=5), [time.perf_counter()]

    def note() -> None:
        times.append(time.perf_counter())
        if not busy() or times[-1] - times[0] > patience:
            loop.quit()

    timer.timeout.connect(note)
    timer.start()
    loop.exec()
    return np.diff(times).tolist()


def report(task: str, gaps: list[float]) -> None:
    print(f"{task:<28}{sum(gaps):8.2f}{1000 * median(gaps):16.0f}{1000 * max(gaps):16.0f}")


def time_answers(rows: int) -> None:
    print(f"\n{f'{rows:,} rows of Friedman 1':<28}{'seconds':>8}{'usual wait, ms':>16}{'longest, ms':>16}")
    problem, window = friedman(rows), new_window()
    columns = Columns(tuple(Axis(f"x{k}") for k in range(problem.X.shape[1])), Axis("y"))
    settings, session = examples.regression(**problem.settings), window.session
    window.files.begin(
        "Fitting", lambda show: Scene("", columns, fitted(settings, Batch(problem.X, problem.y), show))
    )
    report("fitting", waits(lambda: window.files.worker.busy))
    for task, edit in (("adding a row", add(problem.X[0], 1.0)), ("doubling C", retune(C=2 * settings.C))):
        session.request(edit)
        report(task, waits(lambda: session.solver.busy))
        report(f"  playing {len(session.scene.history[-1]):,} steps", waits(lambda: session.playing))
    state = session.scene.state
    session.request(retune(C=1000 * settings.C))
    waits(lambda: True, patience=1.0)
    if not session.solver.busy:
        raise SystemExit("The solver finished before it could be cancelled. Give more rows.")
    window.status.cancel.click()
    session.solver.run("Waiting for the solver's thread", lambda _: None, lambda _: None)
    report("Cancel, until it is free", waits(lambda: session.solver.busy))
    if session.scene.state is not state or not state.kkt_violation() <= state.tolerance:
        raise SystemExit("Cancel did not leave the exact model that there was.")
    window.close()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rows", type=int, default=20_000, help="for timing the window's answers")
    rows = parser.parse_args().rows
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application()
    time_frames()
    time_answers(rows)


if __name__ == "__main__":
    main()
