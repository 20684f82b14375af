"""Every frame is an exact solution, and what is drawn of it is true. Nothing here needs a window."""

from dataclasses import replace

import numpy as np
import pytest

from idsvmr.replay import c_paths
from idsvmr.replay.edits import Edit, add, forget, move, retune
from idsvmr.replay.examples import EXAMPLES, batch_like
from idsvmr.replay.frames import CANDIDATE, SceneFrame
from idsvmr.replay.playback import EDIT_SECONDS, Playback, moment_at
from idsvmr.replay.projections import projection_for
from idsvmr.solver import SUPPORT
from tests.replay.exactness import assert_exact_frame, decision, refit
from tests.support.processes import ROOT, python


def example(name, **settings):
    return EXAMPLES[name]._replace(settings=replace(EXAMPLES[name].settings, **settings)).scene()


def a_support_vector(scene):
    return int(scene.state.ids[scene.state.sets != "O"][0])


def edit_in_every_way(scene):
    X, y = scene.state.X, scene.state.y
    stray = y[1] if scene.columns.labels else 1.0
    scene.perform(add(X[0] + 0.01, stray))
    scene.perform(forget(a_support_vector(scene)))
    scene.perform(retune(C=scene.state.settings.C * 3))
    scene.perform(move(scene.state, a_support_vector(scene), X[2] + 0.02, y[2]))
    scene.perform(Edit(amend=(int(scene.state.ids[3]), np.asarray(stray).item())))
    scene.perform(add(*batch_like(scene, 4, np.random.default_rng(0))[:2]))
    scene.perform(retune(C=0.05))
    if not scene.columns.labels:
        scene.perform(retune(epsilon=0.15))
    scene.perform(retune(gamma=1.5))
    return scene


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("sine", {}),
        ("sine", {"kernel": "poly"}),
        ("hills", {"window": 40}),
        ("moons", {"kernel": "linear"}),
        ("xor", {"class_weight": "balanced"}),
        ("blobs", {}),
    ],
    ids=str,
)
def test_every_frame_is_exact_and_is_what_the_canvas_draws(name, settings):
    scene = edit_in_every_way(example(name, **settings))
    projection, random = projection_for(scene.columns), np.random.default_rng(0)
    positions = np.arange(scene.length) + random.uniform(0, 1, scene.length)
    for position in (*positions, *random.permutation(positions)[:40]):  # played, and then scrubbed
        assert_exact_frame(moment_at(scene, position).frame)
    for position in positions[:: 1 + scene.length // 40]:
        frame = moment_at(scene, position).frame
        assert_true_shapes(frame, projection.shapes(frame, projection.home), projection.home)


def assert_true_shapes(frame, shapes, extent):
    if shapes.band is not None:
        (x, g), (_, upper) = shapes.lines[0].T, shapes.edges[1].T
        np.testing.assert_allclose(g, decision(frame, None, x[:, None]), atol=1e-8)
        np.testing.assert_allclose(upper - g, frame.epsilon)
        return
    height, width = shapes.shading.depth.shape
    grid = np.meshgrid(np.linspace(*extent[:2], width)[::9], np.linspace(*extent[2:], height)[::9])
    values = {
        pair: decision(frame, pair, np.column_stack([each.ravel() for each in grid]))
        for pair in frame.machines
    }
    if None in values:
        np.testing.assert_allclose(shapes.shading.depth[::9, ::9].ravel(), values[None], atol=1e-8)
        return
    ballots = np.array([np.where(f > 0, pair[1], pair[0]) for pair, f in values.items()])
    winners = [np.bincount(each).argmax() for each in ballots.T]
    assert shapes.shading.classes[::9, ::9].ravel().tolist() == winners
    for lines, level in ((shapes.lines, 0), (shapes.edges, 1)):
        for line in lines:
            gaps = [np.abs(np.abs(decision(frame, pair, line[::5])) - level) for pair in frame.machines]
            assert np.min(gaps, axis=0).max() < 0.05


def test_a_frame_halfway_along_a_move_of_c_is_the_fit_at_that_c():
    scene = example("sine")
    scene.perform(retune(C=0.1))
    frames = [moment_at(scene, step + 0.3).frame for step in range(1, scene.length)]
    frames = [frame for frame in frames if (frame.sets == SUPPORT).sum() > 1]
    assert len({frame.C for frame in frames}) > 5
    for frame in frames:
        fitted = refit(example("sine", C=frame.C).state)
        np.testing.assert_allclose(decision(frame, None, frame.X), fitted.predict(frame.X), atol=1e-7)


def test_each_step_moves_just_the_row_that_it_names():
    scene = example("sine")
    entry = scene.perform(add([0.74], 0.62))
    assert len(entry) > 5
    assert entry.start(0).sets[-1] == CANDIDATE
    for step in range(1, len(entry)):
        moved = entry.start(step).sets != entry.settled(step).sets
        assert entry.settled(step).ids[moved].tolist() == [entry.describe(step).row]


def test_a_new_kernel_is_a_labelled_cut_with_no_frame_between():
    scene = example("moons")
    before, entry = scene.state, scene.perform(retune(kernel="linear"))
    moved = ((before.sets == "O") & (entry.after.sets == "E")).sum()
    assert entry.describe(1).text.startswith("Cut")
    assert f"{moved} O → E" in entry.describe(1).text
    thetas = [moment_at(scene, at).frame.stacked("theta") for at in np.linspace(0, 2, 21)]
    ends = [SceneFrame.of(state).stacked("theta") for state in (before, entry.after)]
    assert all(any(np.array_equal(theta, end) for end in ends) for theta in thetas)


def test_a_long_path_speeds_up_and_a_short_one_does_not():
    scene, seconds = example("hills"), []
    for edit in (add([1.0, 0.5], float(scene.state.predict([[1.0, 0.5]])[0])), retune(C=0.01)):
        playback, start = Playback(scene), scene.length
        scene.perform(edit)
        playback.show_edit(start)
        frames = 0
        while playback.moving:
            playback.advance(0.01)
            frames += 1
        seconds.append(frames / 100)
    assert len(scene.history[1]) > 50
    assert seconds == pytest.approx([0.8, EDIT_SECONDS], abs=0.02)


def test_the_c_path_passes_through_fresh_fits():
    path = c_paths.curves_of(example("sine").state)
    for C in 10.0 ** path.breakpoints[::9]:
        theta = example("sine", C=C).state.part(None).theta
        shares = dict.fromkeys(range(24), 0.0)
        shares |= {row: np.interp(np.log10(C), *points.T) for row, points in path.curves}
        np.testing.assert_allclose(list(shares.values()), theta / C, atol=1e-6)


def test_the_model_of_the_window_needs_no_qt():
    names = [f"idsvmr.replay.{path.stem}" for path in (ROOT / "idsvmr/replay").glob("[a-z]*.py")]
    code = f"import sys; import {', '.join(names)}; print(*sys.modules)"
    assert "PySide6" not in python("-c", code).split()
