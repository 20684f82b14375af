"""A stream against table models that are fitted afresh before every row."""

import numpy as np
import pandas as pd
import pytest

from idsvmr import TableModel, load
from idsvmr.io.table import Table, TableError
from idsvmr.series.streaming import Stream

LEVELS = 50 + 20 * np.sin(np.arange(30) / 2)


def table(**columns):
    frame = pd.DataFrame(columns)
    return Table(frame, np.ones(len(frame)), np.arange(len(frame)))


def test_a_forecast_is_that_of_a_fit_on_the_lagged_values():
    stream = Stream(TableModel(), lags=2)
    assert stream.forecast() is None
    steps = list(stream.steps(table(level=LEVELS)))
    assert [step.prediction for step in steps[:3]] == [None] * 3
    refit = TableModel().fit({"a": LEVELS[1:-1], "b": LEVELS[:-2], "y": LEVELS[2:]})
    assert stream.forecast() == pytest.approx(refit.predict({"a": LEVELS[-1:], "b": LEVELS[-2:-1]})[0])
    assert stream.errors.naive_error == pytest.approx(np.abs(np.diff(LEVELS[2:])).mean())


def test_labels_are_scored_by_the_share_that_is_wrong():
    stream = Stream(TableModel())
    list(stream.steps(table(x=[0.0, 1.0] * 5, y=["a", "b"] * 5)))
    assert (stream.errors.error, stream.errors.naive_error) == (pytest.approx(1 / 9), 1)


def test_a_saved_series_resumes_only_with_its_own_lags(tmp_path):
    stream = Stream(TableModel(), lags=2)
    with stream.saving(tmp_path / "m", None, seconds=1000):
        list(stream.steps(table(level=LEVELS)))
    with pytest.raises(TableError, match="does not forecast 'level' with lags=3"):
        Stream(load(tmp_path / "m"), lags=3)
    with pytest.raises(TableError, match="pass lags=2"):
        next(Stream(load(tmp_path / "m")).steps(table(level=LEVELS)))
    assert Stream(load(tmp_path / "m"), lags=2).forecast() == pytest.approx(stream.forecast())
