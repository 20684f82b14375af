import numpy as np
import pandas as pd
import pytest
from matplotlib import dates

from idsvmr import TableModel
from idsvmr.base import plots
from idsvmr.tables.figures.model import figure_of


def model_of(inputs, classes=0):
    X = np.random.default_rng(0).uniform(100, 200, (60, inputs))
    y = np.sin(X.sum(axis=1) / 30) + X[:, 0] % 1 / 3
    frame = pd.DataFrame(X).add_prefix("$x").assign(y=pd.qcut(y, classes).astype(str) if classes else y)
    return frame, TableModel(epsilon=0.05, C=1).fit(frame)


def marks(axes):
    """The positions drawn for O, E and S."""
    return [each.get_offsets() for each in axes.collections if type(each).__name__ == "PathCollection"]


@pytest.mark.parametrize("inputs", [1, 2, 3])
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_each_row_is_marked_by_its_set_in_the_tables_units(inputs, classes, tmp_path):
    frame, model = model_of(inputs, classes)
    figure = figure_of(model.table_state)
    for letter, drawn in zip("OES", marks(figure.axes[0]), strict=True):
        rows = frame[model.sets_ == letter]
        assert len(drawn) == len(rows) > 0
        if inputs < 3:
            np.testing.assert_allclose(drawn[:, 0], rows["$x0"])
        elif not classes:
            np.testing.assert_allclose(drawn, np.c_[rows.y, model.loo_predict()[rows.index]])
    assert ("leave-one-out" in figure.axes[0].get_ylabel()) == (inputs == 3)
    if inputs == 2:
        suffix = [".png", "", ".svg", ".pdf"][classes]
        plots.save(figure, tmp_path / f"f{suffix}")
        assert (tmp_path / f"f{suffix}").read_bytes().startswith(plots.FORMATS[suffix])


def test_an_axis_of_two_labels_names_them():
    model = TableModel().fit({"side": ["up", "down"] * 5, "x": np.arange(10) / 2, "y": range(10)})
    axis = figure_of(model.table_state).axes[0].yaxis
    assert (axis.get_label_text(), [each.get_text() for each in axis.get_ticklabels()]) == (
        "side",
        ["down", "up"],
    )


def test_support_rows_lie_on_the_edge_of_the_drawn_tube_over_dates():
    days = np.datetime64("2024-01-01") + np.arange(50)
    model = TableModel(epsilon=0.1, gamma=20).fit({"day": days, "y": 100 * np.sin(np.arange(50) / 6)})
    (axes,) = figure_of(model.table_state).axes
    x, y = marks(axes)[2].T
    np.testing.assert_allclose(x, dates.date2num(days[model.sets_ == "S"]))
    np.testing.assert_allclose(
        abs(np.interp(x, *axes.lines[0].get_data()) - y), model.state.settings.epsilon, atol=0.1
    )


def test_of_many_rows_a_sample_is_held_out_and_the_axis_says_so(monkeypatch):
    monkeypatch.setattr("idsvmr.tables.figures.model._MOST_LEFT_OUT", 50)
    frame, _ = model_of(3)
    model = TableModel(gamma=2, ranges=dict.fromkeys(frame, (100, 200)) | {"y": (-1, 1)}).fit(frame)
    (axes,) = figure_of(model.table_state).axes
    drawn = np.vstack(marks(axes))
    ids = pd.Index(frame.y).get_indexer(drawn[:, 0])
    np.testing.assert_allclose(drawn[:, 1], model.forget(ids).predict(frame.iloc[ids]), atol=1e-6)
    assert axes.get_ylabel().endswith(", 10 rows held out")
