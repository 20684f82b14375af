"""However a column is scaled, the window shows it and takes it in the units of its file."""

import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt

from idsvmr import TableModel, read_table
from tests.gui.test_files import open_table

TICKED, UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


@pytest.fixture
def towns(user):
    random = np.random.default_rng(0)
    people, age = random.lognormal(5, 2, 50).round(), random.normal(40, 5, 50).round(1)
    people[:2] = 0, 123_456
    shops = 10 * np.log1p(people) + age + random.normal(0, 2, 50)
    pd.DataFrame({"people": people, "age": age, "shops": shops}).to_csv("towns.csv", index=False)
    return read_table("towns.csv").frame


@pytest.fixture
def orders(user):
    random = np.random.default_rng(0)
    days = pd.date_range("2021-01-01", periods=40, freq="9D")
    size, remarks = random.uniform(1, 9, 40), [f"remark {k}" for k in range(40)]
    columns = {"day": days, "remark": remarks, "size": size, "total": size**2, "Id": range(40)}
    pd.DataFrame(columns).to_csv("orders.csv", index=False)
    return "orders.csv"


def ticks(user, side="bottom"):
    """The place of each, by its text."""
    return {text: place for place, text in user.canvas.getAxis(side)._tickLevels[0]}


def items(dialog):
    listed = map(dialog.inputs.item, range(dialog.inputs.count()))
    return {item.text(): item for item in listed if not item.isHidden()}


def ticked(dialog):
    return [name for name, item in items(dialog).items() if item.checkState() == TICKED]


def input_names(user):
    return [axis.name for axis in user.scene.columns.inputs]


def test_a_click_on_a_tick_of_a_long_tail_adds_that_value(user, towns):
    model = TableModel(ignore="age").fit(towns)
    open_table(user, "towns.csv", inputs=["people"])
    user.click(user.point(ticks(user)["10000"], 60)).skip()
    low, high = model.table_state.encode({"people": [9_700, 10_300]})[:, 0]  # a pixel or so to each side
    assert len(user.state.ids) == 51
    assert low < user.state.X[-1, 0] < high
    assert user.scene.columns.target.shown(user.state.y[-1]) == pytest.approx(60, abs=0.5)


def test_the_curve_is_the_table_models_and_the_ticks_follow_the_zoom(user, towns):
    model = TableModel(ignore="age").fit(towns)
    open_table(user, "towns.csv", inputs=["people"])
    before = ticks(user)
    for notches in (0, 8):
        user.wheel(user.point(before["1000"], 100), notches)
        (curve,) = user.canvas.projection.shapes(user.frame, user.canvas.extent).lines
        people = user.scene.columns.inputs[0].value_at(curve[:, 0])
        np.testing.assert_allclose(curve[:, 1], model.predict({"people": people}), atol=1e-6)
        at_ticks = np.interp(list(ticks(user).values()), *curve.T)
        expected = model.predict({"people": list(map(float, ticks(user)))})
        np.testing.assert_allclose(at_ticks, expected, atol=0.05)
    assert ticks(user).keys() - before.keys()
    assert user.new("Sine").canvas.getAxis("bottom")._tickLevels is None


def test_a_weighted_model_is_read_typed_saved_and_exported_in_the_files_units(user, towns):
    model = TableModel(column_weights={"age": 0.2, "people": 0.7}).fit(towns)
    model.save("towns.svm")
    with user.open("towns.svm").answering("towns"):
        user.press("Ctrl+S")
    user.new("Sine").open("towns.scene")
    assert "people = 0<" in user.hover(user.point_of(0))
    assert "people = 123456<" in user.hover(user.point_of(1))
    assert f"age = {towns['age'][1]:g}<" in user.hover(user.point_of(1))
    for field, text in zip(user.press("A").dialog().fields, ("25000", "33", "90"), strict=True):
        field.setText(text)
    expected = model.table_state.encode({"people": [25_000], "age": [33]})[0]
    assert user.accept().skip().state.X[-1] == pytest.approx(expected)
    assert runpy.run_path(user.export("Python", "towns.py"))["scaled"](25_000, 33) == pytest.approx(expected)
    assert "<!-- 10000 -->" in Path(user.export("Figure", "towns.svg")).read_text("utf-8")


def test_dates_are_shown_and_typed_as_dates(user, orders):
    dialog = user.open(orders).dialog()
    items(dialog)["day"].setCheckState(TICKED)
    user.accept()
    assert "2021-07" in ticks(user)
    assert "day = 2021-01-10<" in user.hover(user.point_of(1))
    dialog = user.press("A").dialog()
    dialog.fields[0].setText("2021-02-30")
    assert not dialog.ok.isEnabled()
    dialog.fields[0].setText("2021-01-10")
    assert user.accept().skip().state.X[-1, 0] == pytest.approx(user.state.X[1, 0])


def test_a_label_is_0_or_1(user):
    pd.DataFrame({"sea": ["no", "yes"] * 4, "y": np.arange(8) / 3}).to_csv("sea.csv", index=False)
    assert open_table(user, "sea.csv").canvas.rows()[1] == pytest.approx([0, 1] * 4)
    assert "sea=yes = 1<" in user.hover(user.point_of(1))


@pytest.mark.parametrize("cell", ["7", "2021-03-04"])
def test_a_constant_column_shows_its_value(user, towns, cell):
    towns.assign(age=cell).to_csv("same.csv", index=False)
    items(user.open("same.csv").dialog())["age"].setCheckState(TICKED)
    assert f"age = {cell}<" in user.accept().hover(user.point_of(1))


def test_the_sliders_have_room_on_both_sides_despite_long_tails(user, towns):
    towns.loc[1] = 1e15, 40, 1e5
    towns.to_csv("wild.csv", index=False)
    open_table(user, "wild.csv")
    for each in user.window.controls.sliders.values():
        assert 4 <= each.slider.value() <= 0.9 * each.slider.maximum()


def test_what_would_be_set_aside_starts_unticked_and_is_told_in_the_windows_terms(user, orders):
    dialog = user.open(orders).dialog()
    assert (dialog.target.currentText(), ticked(dialog)) == ("total", ["size"])
    status = user.accept().status
    assert input_names(user) == ["size"]
    assert all(f"ticking “{name}” in File ▸ Open" in status for name in ("day", "remark", "Id"))
    assert "=" not in status


@pytest.mark.parametrize("name", ["day", "remark", "Id"])
def test_a_column_that_is_ticked_is_learned_from(user, orders, name):
    items(user.open(orders).dialog())[name].setCheckState(TICKED)
    assert {each.partition("=")[0] for each in input_names(user.accept())} == {"size", name}


def test_the_ticks_hold_though_they_change_which_column_dates_the_rows(user, orders):
    frame = pd.read_csv(orders)
    frame.assign(due=frame["day"].sample(frac=1, random_state=0).to_numpy()).to_csv(orders, index=False)
    dialog = user.open(orders).dialog()
    items(dialog)["day"].setCheckState(TICKED)
    assert ticked(dialog) == ["day", "size", "due"]
    assert input_names(user.accept()) == ["day", "size", "due"]


def test_a_doubtful_last_column_leaves_the_target_to_the_user(user, orders):
    pd.read_csv(orders).assign(version=1).to_csv(orders, index=False)
    dialog = user.open(orders).dialog()
    assert (dialog.target.currentIndex(), dialog.ok.isEnabled()) == (-1, False)
    dialog.target.setCurrentText("total")
    items(dialog)["version"].setCheckState(UNTICKED)
    assert input_names(user.accept()) == ["size"]
