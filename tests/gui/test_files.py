"""Tables, models and scenes come in; scenes, figures, animations, traces and scripts go out."""

import csv
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel
from sklearn import datasets

from idsvmr import IncrementalSVC, TableModel, read_table, storage
from idsvmr.base import plots
from idsvmr.replay.projections import Curve, Margins, PredictedVsActual, Regions, Surface
from tests.gui.user import RIGHT, Button
from tests.replay.exactness import assert_same_model, assert_shows_exact_model

MARKUP = "<img src='x'><b>$\\frac$ & \"\"\"', import os #"


@pytest.fixture
def iris(tmp_path):
    bunch = datasets.load_iris()
    frame = pd.DataFrame(bunch.data, columns=["a", "b", "c", "d"]).assign(
        kind=bunch.target_names[bunch.target]
    )
    frame.sample(60, random_state=0).to_csv(tmp_path / "iris.csv", index=False)
    return "iris.csv"


def open_table(user, path, target=None, inputs=None, window=None):
    dialog = user.open(path).dialog()
    if target:
        dialog.target.setCurrentText(target)
    for item in map(dialog.inputs.item, range(dialog.inputs.count())):
        if inputs and item.text() not in inputs:
            item.setCheckState(Qt.CheckState.Unchecked)
    if window:
        user.push(dialog.streamed)
        dialog.window_rows.setValue(window)
    return user.accept()


def edit_a_little(user):
    user.click(user.point_of(int(user.state.ids[user.state.sets != "O"][0])), RIGHT).skip()
    left, right, bottom, top = user.canvas.extent
    user.drag(user.point_of(int(user.state.ids[5])), user.point((left + right) / 2, top - (top - bottom) / 9))
    user.skip().type_into(user.window.controls.sliders["C"].field, "2").wait()
    return user.press("A").accept().skip()


def assert_script_replays(user):
    model = runpy.run_path(user.export("Python", "replay.py"))["model"]
    assert_same_model(user.state, model)


@pytest.mark.parametrize(
    ("target", "inputs", "view"),
    [
        ("d", "c", Curve),
        ("d", "ab", Surface),
        ("d", None, PredictedVsActual),
        ("kind", "cd", Regions),
        ("kind", "c", Margins),
    ],
)
def test_a_table_opens_as_the_table_models_fit_and_its_script_replays_the_edits(
    user, iris, target, inputs, view
):
    open_table(user, iris, target, inputs and list(inputs))
    assert type(user.canvas.projection) is view
    frame = read_table(iris).frame
    ignored = [name for name in frame if inputs and name != target and name not in list(inputs)]
    expected, found = TableModel(target=target, ignore=ignored).fit(frame), user.state.predict(user.state.X)
    if target == "kind":
        assert found.tolist() == expected.predict(frame).tolist()
    else:
        np.testing.assert_allclose(user.scene.columns.target.shown(found), expected.predict(frame), atol=1e-6)
    assert_shows_exact_model(edit_a_little(user))
    assert_script_replays(user)


def test_dates_are_drawn_as_days_and_rows_left_out_are_mentioned(user):
    days = pd.date_range("2001-01-01", periods=9, freq="YS")
    pd.DataFrame({"day": days, "y": [1.5, 2, 4, None, 3, 1, 0, 2, 5]}).to_csv("dated.csv", index=False)
    assert open_table(user, "dated.csv").status == "Left out 1 row with no target."
    assert user.scene.columns.inputs[0].value_at(user.canvas.rows()[1]) == pytest.approx(
        (days.delete(3) - pd.Timestamp(0)).days
    )
    assert_script_replays(user)


def test_a_script_replays_a_scene_that_began_blank(user):
    user.new("Blank regression").type_into(user.window.controls.sliders["C"].field, "3").wait()
    user.click(user.point(0.2, 0.2)).skip().press("]", "Del").wait()
    user.type_into(user.window.controls.sliders["gamma"].field, "5").wait()
    user.click(user.point(0.3, 0.8)).click(user.point(0.7, 0.1)).skip()
    assert_script_replays(user)


@pytest.mark.parametrize("kind", ["table", "estimator"])
def test_a_saved_model_opens_with_its_ids(user, iris, kind):
    frame = read_table(iris).frame
    if kind == "table":
        model = TableModel(target="a").fit(frame)
    else:
        model = IncrementalSVC(gamma="scale").fit(frame.iloc[:, :4], frame["kind"].astype(str))
    model.forget([0, 7, 59]).save("saved.svm")
    user.open("saved.svm")
    assert (user.state.ids.tolist(), user.state.sets.tolist()) == (model.ids_.tolist(), model.sets_.tolist())
    assert_shows_exact_model(edit_a_little(user))
    assert_script_replays(user)


def test_a_table_plays_as_a_stream_through_a_window_and_is_saved_halfway(user, iris):
    open_table(user, iris, window=10).press("+", "+", "+").until(lambda: user.state.next_id > 14)
    done = user.press("Space").wait().state.next_id
    assert user.state.ids.tolist() == list(range(done - 10, done))
    assert not user.window.isWindowModified()
    assert user.press("End", "Right").wait().state.next_id == done + 1
    with user.answering("stream"):
        user.press("Ctrl+S")
    user.new("Sine").open("stream.scene").skip()
    assert user.scene.waiting == 60 - done - 1
    user.press("Right").skip()
    assert user.state.y[-1] == read_table(iris).frame["kind"][done + 1]
    assert_shows_exact_model(user)


@pytest.mark.parametrize("title", ["Sine", "Blobs"])
def test_a_scene_reopens_with_its_history(new_user, title):
    first = edit_a_little(new_user().new(title)).press("Ctrl+Z")
    assert first.window.isWindowModified()
    with first.answering("mine"):
        first.press("Ctrl+S")
    assert not first.window.isWindowModified()
    second = new_user().open("mine.scene")
    assert [entry.title for entry in second.scene.history] == [entry.title for entry in first.scene.history]
    for key in ("Ctrl+Y", "Ctrl+Z", "Ctrl+Z", "Ctrl+Z"):
        one, other = first.press(key).state, second.press(key).state
        assert one.ids.tolist() == other.ids.tolist()
        np.testing.assert_allclose(one.decisions(one.X), other.decisions(one.X), atol=1e-8)


def test_figures_animations_and_traces_are_exported_from_the_menu(sine):
    sine.click(sine.point(0.5, 0.65)).skip()
    for suffix, start in plots.FORMATS.items():
        assert Path(sine.export("Figure", f"figure{suffix}")).read_bytes().startswith(start)
    with Image.open(sine.export("Animation", "moving.gif")) as animation:
        assert animation.n_frames > sine.scene.length
    with open(sine.export("Trace", "trace.csv"), encoding="utf-8-sig", newline="") as file:
        rows = [(line["row"], float(line["step"])) for line in csv.DictReader(file)]
    assert rows == [
        ("" if event.row is None else str(event.row), event.step) for event in sine.scene.history[0].trace
    ]


def write_damaged_scene(user, **fields):
    with user.answering("good"):
        user.press("Ctrl+Shift+S")
    record = storage.read("good.scene")
    storage.write("bad", storage.Record(record.kind, record.fields | fields, record.arrays))


BAD_FILES = {
    "empty": lambda user: Path("bad").write_bytes(b""),
    "picture": lambda user: Image.new("RGB", (40, 40)).save("bad", "PNG"),
    "cut short": lambda user: Path("bad").write_bytes(storage.MAGIC + b"\0" * 4),
    "unknown kind": lambda user: storage.write("bad", storage.Record("Other", {}, {})),
    "unknown row": lambda user: write_damaged_scene(user, edits=[{"forget": [999]}]),
    "unknown edit": lambda user: write_damaged_scene(user, edits=[{"colour": 1}]),
    "odd gesture": lambda user: write_damaged_scene(user, edits=[{"settings": {"C": 2}, "gesture": "x"}]),
    "no columns": lambda user: write_damaged_scene(user, columns=[[], ["y"], [], []]),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_gets_a_message_and_leaves_the_scene_as_it_was(sine, name):
    sine.click(sine.point(0.5, 0.65)).skip()
    BAD_FILES[name](sine)
    scene, state = sine.scene, sine.state
    assert sine.open("bad").dismiss().startswith("Opening bad failed.\n\n")
    assert (sine.scene, sine.state) == (scene, state)


def test_a_failed_save_is_told_and_keeps_the_window_open(sine):
    Path("gone").mkdir()
    with sine.answering("gone/mine.scene"):
        sine.press("Ctrl+S")
    Path("gone").rename("elsewhere")
    sine.click(sine.point(0.5, 0.65)).wait()
    with sine.answering(Button.Save):
        sine.press("Ctrl+Q")
    assert "Saving mine.scene failed" in sine.dismiss()
    assert sine.window.isVisible()


def test_unsaved_work_is_asked_about_before_it_is_replaced_or_closed(sine):
    state = sine.click(sine.point(0.5, 0.65)).wait().state
    for keys in ("Ctrl+N", "Ctrl+2", "Ctrl+Q"):
        with sine.answering(Button.Cancel):
            sine.press(keys)
        assert (sine.window.isVisible(), sine.state) == (True, state)
    with sine.answering(Button.Save, "kept"):
        sine.press("Ctrl+Q")
    assert not sine.window.isVisible()
    assert storage.read("kept.scene").fields["done"] == 1


def test_a_lesson_is_not_unsaved_work(user):
    user.press("Ctrl+1").wait().press("PgDown").push(user.window.lesson_bar.leave).press("Ctrl+Q")
    assert not user.window.isVisible()


def test_closing_stops_a_busy_solver(sine):
    with sine.solver_held():
        sine.click(sine.point(0.5, 0.65)).press("Ctrl+Q")
        assert not sine.window.isVisible()


def test_names_from_a_file_stay_plain_text(user):
    X = np.random.default_rng(0).uniform(size=(20, 2))
    labels = np.where(X[:, 0] > 0.5, "=1+1", "<i>b</i>")
    pd.DataFrame({MARKUP: X[:, 0], "x": X[:, 1], "<u>y": labels}).to_csv("names.csv", index=False)
    open_table(user, "names.csv")
    assert user.canvas.getPlotItem().getAxis("bottom").label.toPlainText().strip() == MARKUP
    tip = user.hover(user.point_of(0))
    assert "&lt;img" in tip
    assert "<i>" not in tip
    labels = user.press("A").dialog().findChildren(QLabel)
    assert [label.textFormat() for label in labels if "<" in label.text()] == [Qt.TextFormat.PlainText] * 2
    user.accept().skip()
    assert "img src" in Path(user.export("Figure", "names.svg")).read_text("utf-8")
    assert pd.read_csv(user.export("Trace", "names-trace.csv"))["classes"][0] == "<i>b</i> / =1+1"
    assert runpy.run_path(user.export("Python", "names.py"))["columns"][0][0] == MARKUP
