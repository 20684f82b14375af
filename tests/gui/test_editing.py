import numpy as np
import pytest
from PySide6.QtCore import QPoint

from idsvmr.kernels.definitions import KERNELS
from idsvmr.replay.examples import EXAMPLES
from tests.gui.user import RIGHT, SHIFT
from tests.replay.exactness import assert_shows_exact_model


def a_row_in(user, name):
    return int(user.state.ids[user.state.sets == name][0])


def test_a_click_adds_a_point_there_and_a_right_click_forgets_it(sine):
    before = sine.state
    sine.click(sine.point(0.7, 0.8)).skip()
    assert [sine.state.X[-1, 0], sine.state.y[-1]] == pytest.approx([0.7, 0.8], abs=0.005)
    assert_shows_exact_model(sine)
    sine.click(sine.point(0.1, 0.1), RIGHT).click(sine.point_of(24), RIGHT).skip()
    assert sine.state.ids.tolist() == before.ids.tolist()
    np.testing.assert_allclose(sine.state.predict(before.X), before.predict(before.X), atol=1e-9)


def test_a_drag_moves_a_point_and_is_undone_as_one(sine):
    before, row = sine.state, a_row_in(sine, "S")
    sine.drag(sine.point_of(row), sine.point(0.75, 0.9)).skip()
    assert row not in sine.state.ids
    assert len(sine.state.ids) == 24
    assert [sine.state.X[-1, 0], sine.state.y[-1]] == pytest.approx([0.75, 0.9], abs=0.005)
    assert sine.view.selected == sine.state.ids[-1]
    assert_shows_exact_model(sine)
    after = sine.state
    assert sine.scene.done > 1
    assert sine.press("Ctrl+Z").state is before
    assert sine.press("Ctrl+Shift+Z").state is after


def test_a_drag_with_shift_changes_only_the_target(sine):
    before = sine.state
    sine.drag(sine.point_of(3), sine.point(0.5, 0.05), keys=SHIFT).skip()
    assert (sine.state.ids.tolist(), sine.state.X.tolist()) == (before.ids.tolist(), before.X.tolist())
    assert sine.state.y[3] == pytest.approx(0.05, abs=0.005)


def test_a_blank_scene_takes_classes_one_at_a_time(user):
    user.new("Blank class")
    for key, x, y in (("1", 0.3, 0.3), ("3", 1.6, 0.3), ("2", 1.0, 0.9), ("1", 0.5, 0.4)):
        user.press(key).click(user.point(x, y)).skip()
        assert_shows_exact_model(user)
    assert user.state.y.tolist() == [0, 2, 1, 0]
    for _ in range(4):
        user.press("]", "Del").skip()
        assert_shows_exact_model(user)
    assert not len(user.state.ids)


@pytest.mark.parametrize("name", ["C", "epsilon", "gamma"])
def test_a_slider_moves_its_setting_and_its_moves_coalesce(sine, name):
    control, before = sine.window.controls.sliders[name], sine.state
    with sine.solver_held():
        sine.slide(control.slider, 0.85, moves=12)
    sine.skip()
    assert getattr(sine.state.settings, name) == float(control.field.text()) > getattr(before.settings, name)
    assert sine.scene.done == 2  # the move under way, and the last
    assert_shows_exact_model(sine)
    assert sine.press("Ctrl+Z").state is before
    assert float(control.field.text()) == getattr(before.settings, name)


@pytest.mark.parametrize("text", ["0", "-1", "0,5", "nan", "lots"])
def test_a_bad_setting_is_explained_and_changes_nothing(sine, text):
    field, before = sine.window.controls.sliders["C"].field, sine.state
    sine.type_into(field, text).wait()
    assert "C must be a number above 0" in sine.status
    assert (sine.state, field.text()) == (before, "1")
    assert sine.type_into(field, "2.5").wait().state.settings.C == 2.5
    assert "must" not in sine.status


@pytest.mark.parametrize("name", KERNELS)
def test_the_controls_offer_what_the_kernel_uses(sine, name):
    controls, used = sine.window.controls, KERNELS[name].settings
    sine.session.retune("kernel", name)
    assert sine.skip().window.controls.kernel.currentText() == name
    assert controls.sliders["gamma"].slider.isEnabled() == ("gamma" in used)
    for setting, box in controls.boxes.items():
        assert box.isVisible() == (setting in used)
        if setting in used:
            assert sine.type_into(box, "2").wait().press("Esc").skip().state.kernel.settings[setting] == 2
    assert_shows_exact_model(sine)


def test_the_c_paths_cursor_moves_c_along_the_same_path(sine):
    plot = sine.press("C").wait().window.panel.c_path
    path = plot.path
    sine.drag(sine.point(0, 0.5, plot), sine.point(2, 0.5, plot), plot.viewport()).skip()
    assert pytest.approx(100, rel=0.1) == sine.state.settings.C
    assert plot.path is path
    sine.click(sine.point(0.7, 0.8)).wait()
    assert 24 in dict(plot.path.curves)


def test_everything_can_be_done_from_the_keyboard(sine):
    sine.press("A")
    dialog = sine.dialog()
    dialog.fields[0].setText("0,25")
    assert not dialog.ok.isEnabled()
    dialog.fields[0].setText("0.25")
    sine.accept().skip()
    assert sine.state.X[-1, 0] == 0.25
    assert sine.press("]", "]", "Del").skip().state.ids[:2].tolist() == [0, 2]
    controls = sine.window.controls
    for _ in range(30):
        if not controls.kernel.hasFocus():
            sine.press("Tab")
    assert sine.press("Down").wait().state.settings.kernel == "linear"
    sine.press("Tab")
    assert controls.sliders["C"].slider.hasFocus()
    assert sine.press("Right").wait().state.settings.C > 1
    assert sine.press("Esc", "Home").playback.position == 0


def test_a_batch_is_learned_in_rounds_and_a_window_drops_the_oldest(user):
    user.new("Moons").press("B").accept().skip()
    rounds = [event for event in user.scene.history[-1].trace if event.kind == "round"]
    assert (len(user.state.ids), len(rounds) > 1, rounds[-1].violators) == (270, True, ())
    assert_shows_exact_model(user)
    user.choose("Edit", "Hold a window").dialog().setIntValue(50)
    assert user.accept().skip().state.ids.tolist() == list(range(220, 270))


def test_zoom_pan_and_hover(sine):
    home = sine.canvas.extent
    sine.wheel(sine.point(0.5, 0.5), 3)
    zoomed = sine.canvas.extent
    assert home.left < zoomed.left < 0.5 < zoomed.right < home.right
    start = sine.point(0.3, 0.3)
    sine.drag(start, start + QPoint(80, 0))
    assert sine.canvas.extent.left < zoomed.left
    assert list(sine.press("0").canvas.extent) == pytest.approx(list(home))
    assert sine.scene.done == 0
    row = a_row_in(sine, "S")
    assert f"#{row}: support" in sine.hover(sine.point_of(row))


def test_the_window_answers_while_the_solver_works_and_cancel_keeps_the_model(sine):
    before, status = sine.state, sine.window.status
    with sine.solver_held():
        sine.click(sine.point(0.7, 0.8)).click(sine.point(0.2, 0.2)).until(status.cancel.isVisible)
        assert (sine.status, status.bar.value()) == ("Solving: held", 50)
        assert sine.press("]").view.selected == 0
        sine.push(status.cancel)
        assert not status.cancel.isVisible()
    assert sine.wait().state is before
    assert sine.click(sine.point(0.7, 0.8)).skip().state.ids[-1] == 24
    assert_shows_exact_model(sine)


def test_a_long_path_on_20000_rows_is_cancelled(user):
    user.window.files.begin("Fitting", lambda _: EXAMPLES["hills"]._replace(size=20_000).scene())
    before, solver = user.wait().state, user.session.solver
    user.type_into(user.window.controls.sliders["epsilon"].field, "0").until(lambda: solver.progress[1] > 0)
    assert user.press("]").view.selected == 0
    assert solver.busy
    assert user.press("Esc").wait().state is before
    assert user.press("Del").wait().state.ids.tolist() == list(range(1, 20_000))
    assert user.state.kkt_violation() <= user.state.tolerance


@pytest.mark.parametrize("name", ["sine", "hills", "blobs", "blank-regression", "blank-classification"])
def test_a_random_run_of_edits_undo_and_scrubbing_ends_on_an_exact_model(user, name):
    user.new(EXAMPLES[name].title).press("D")
    random, controls = np.random.default_rng(list(name.encode())), user.window.controls

    def anywhere():
        left, right, bottom, top = user.canvas.extent
        return user.point(random.uniform(left, right), random.uniform(bottom, top))

    def a_point():
        return user.point_of(int(random.choice(user.frame.ids))) if len(user.frame.ids) else anywhere()

    keys = [
        "Ctrl+Z",
        "Ctrl+Z",
        "Ctrl+Y",
        "Space",
        "Left",
        "Right",
        "R",
        "Home",
        "Esc",
        "Del",
        "]",
        "1",
        "2",
        "3",
    ]
    sliders = [control.slider for control in controls.sliders.values() if control.slider.isVisible()]
    acts = [
        lambda: user.click(anywhere()),
        lambda: user.press(str(random.integers(1, 4))).click(anywhere()),
        lambda: user.click(a_point(), RIGHT),
        lambda: user.drag(a_point(), anywhere()),
        lambda: user.slide(sliders[random.integers(len(sliders))], random.uniform(0.1, 0.8), moves=2),
        lambda: user.slide(user.window.playback_bar.scrubber, random.uniform()),
        lambda: user.press(random.choice(keys)),
        lambda: user.press(random.choice(keys)),
    ]
    for _ in range(70):
        acts[random.integers(len(acts))]()
        if random.uniform() < 0.7:  # or else the next comes while the solver is busy
            user.wait()
    assert user.skip().scene.done > 5
    assert_shows_exact_model(user)
    while user.scene.done:
        user.press("Ctrl+Z")
    assert user.skip().state is user.scene.start
    assert_shows_exact_model(user)
