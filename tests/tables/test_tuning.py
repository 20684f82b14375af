"""The search against table models that are fitted afresh on every fold."""

from dataclasses import asdict, replace
from itertools import product
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

from idsvmr import TableModel
from idsvmr.selection.walk import Walk
from idsvmr.tables.schema import Schema
from idsvmr.tables.roles import schema_of
from idsvmr.tables.settings import TableSettings
from idsvmr.tables.tuning.search import AXES, default_grid, sample, search
from idsvmr.tables.tuning.validation import splits

CS = [0.1, 0.5, 2, 10, 300]


def homes(count=45, classes=False, seed=0):
    rng = np.random.default_rng(seed)
    area, view = rng.lognormal(4, 0.5, count), rng.choice(["sea", "street", "yard"], count)
    price = 3 * area + 80 * (view == "sea") + rng.normal(0, 30, count)
    target = np.array(["low", "mid", "top"])[np.digitize(price, [180, 300])] if classes else price
    return pd.DataFrame({"area": np.where(rng.random(count) < 0.1, np.nan, area), "view": view, "y": target})


def rows_of(table, settings=None, weights=None):
    return schema_of(table, settings or TableSettings()).rows(table, weights)


def tuned(table, grid=None, settings=None, weights=None, **options):
    settings = settings or TableSettings()
    return search(rows_of(table, settings, weights), settings, grid, **{"folds": 3} | options)


def refitted_error(table, settings, weights, score_weights):
    predicted = np.empty(len(table), object)
    for training, test in splits(rows_of(table), 3):
        model = TableModel(**asdict(settings)).fit(table.iloc[training], sample_weight=weights[training])
        predicted[test] = model.predict(table.iloc[test])
    if table.y.dtype.kind == "f":
        return np.average((predicted - table.y) ** 2, weights=score_weights) ** 0.5
    return np.average(predicted != table.y, weights=score_weights)


@pytest.mark.parametrize(
    ("classes", "given", "grid"),
    [
        (False, {}, {"gamma": [0.3, 3], "epsilon": [0, 0.1]}),
        (False, {"kernel": "linear", "ranges": {"area": (0, 500)}}, {"epsilon": [0.05]}),
        (False, {"scale": False}, {"gamma": ["scale"], "epsilon": [5]}),
        (True, {}, {"gamma": [0.3, 3]}),
        (True, {"class_weight": "balanced"}, {"gamma": [1]}),
        (True, {"class_weight": {"top": 4}}, {"gamma": [1]}),
    ],
)
def test_errors_are_those_of_models_fitted_on_each_fold_alone(classes, given, grid):
    table, settings = homes(classes=classes), TableSettings(**given)
    weights = np.random.default_rng(1).choice([0.5, 1, 2], len(table))
    counted = weights * np.where(table.y == "top", 4, 1) if given.get("class_weight") else weights
    if settings.class_weight == "balanced":
        counted = weights / pd.Series(weights).groupby(table.y).transform("sum")
    found = tuned(table, grid | {"C": CS}, settings, weights, exhaustive=True)
    candidates = [dict(zip(AXES, each, strict=True)) for each in product(*map(found.grid.get, AXES))]
    expected = [refitted_error(table, replace(settings, **each), weights, counted) for each in candidates]
    np.testing.assert_allclose(found.errors.ravel(), expected, rtol=1e-6)
    assert refitted_error(table, found.settings, weights, counted) == pytest.approx(min(expected))


def test_the_shortcuts_skip_much_and_keep_the_best():
    quick, full = tuned(homes()), tuned(homes(), exhaustive=True)
    tried = ~np.isnan(quick.errors)
    assert tried.mean() < 0.5
    np.testing.assert_allclose(quick.errors[tried], full.errors[tried], rtol=1e-6)
    assert quick.chosen == full.chosen


def test_a_flat_start_does_not_end_a_walk():
    x = np.random.default_rng(0).random(90)
    found = tuned({"x": x, "y": np.where(abs(x - 0.5) < 0.15, "in", "out")}, {"gamma": [1]})
    assert found.errors[0, 0, 6] == pytest.approx(found.baseline)
    assert found.error < 0.1


def test_the_grid_follows_the_units_of_unscaled_columns():
    table, settings = homes().drop(columns="view"), TableSettings(scale=False)
    grid, larger = (default_grid(rows_of(table * factor), settings) for factor in (1, 1000))
    for name, factor in {"C": 1e3, "epsilon": 1e3, "gamma": 1e-6}.items():
        assert larger[name] == pytest.approx(np.multiply(grid[name], factor))


def test_an_edge_is_named_only_if_it_is_strictly_best():
    assert tuned(homes(), {"C": [0.001, 0.01], "gamma": [1], "epsilon": [0.01]}).edges == {"C": "highest"}
    assert tuned(homes(), {"C": [1], "gamma": [1, 1e4], "epsilon": [0, 0.9]}).edges == {"gamma": "lowest"}
    constant = tuned(homes().assign(y=7.0), settings=TableSettings(task="regression"))
    assert (constant.error, constant.edges) == (0, {})


def test_only_rows_that_the_model_would_learn_from_count():
    table, grid = homes(), {"C": CS, "gamma": [1], "epsilon": [0.01]}
    extra = homes(3, seed=1).assign(y=[5.0, np.nan, 900.0])
    padded = pd.concat([extra[:1], table, extra[1:]])
    found = tuned(padded, grid, TableSettings(window=len(table) + 1), weights=[1] * (len(table) + 2) + [0])
    np.testing.assert_array_equal(found.errors, tuned(table, grid).errors)


def test_folds_get_their_share_of_each_class():
    table = {"x": np.arange(100.0), "y": ["rare"] * 10 + ["common"] * 90}
    parts = splits(rows_of(table))
    assert [(len(test), (test < 10).sum()) for _, test in parts] == [(10, 1)] * 10
    assert all(sorted([*training, *test]) == list(range(100)) for training, test in parts)


def test_a_sample_keeps_rows_of_a_rare_class_and_its_share_of_weight():
    rows = sample(rows_of({"x": np.arange(5000.0), "y": ["rare"] * 20 + ["common"] * 4980}), 200)
    assert len(rows) == len(set(rows.cells[0])) == 200
    assert (rows.y == "rare").sum() >= 18  # where its share is 0.8
    assert np.average(rows.y == "rare", weights=rows.weights) == pytest.approx(20 / 5000, rel=0.05)


def test_costs_too_large_to_solve_end_a_walk():
    table, settings = (
        {"x": 1e5 * np.arange(9.0), "y": [1, 5, 2, 7, 4, 4, 9, 8, 9]},
        TableSettings(scale=False),
    )
    settings = replace(settings, kernel="linear")
    found = tuned(table, {"C": [1e-6, 1e6], "epsilon": [0.1]}, settings)
    assert np.isnan(found.errors.ravel()).tolist() == [False, True]
    with pytest.raises(ValueError, match="scale the inputs"):
        tuned(table, {"C": [1e6]}, settings)


def test_any_other_error_in_a_walk_is_raised(monkeypatch):
    monkeypatch.setattr(Walk, "predict", Mock(side_effect=ValueError("our fault")))
    with pytest.raises(ValueError, match="our fault"):
        tuned(homes())


@pytest.mark.parametrize(
    ("table", "grid", "message"),
    [
        (homes(1), {}, "at least 2 rows"),
        (homes(), {"C": [1, -2]}, "C must be a number above 0, not -2"),
        (homes(), {"C": []}, "C needs one value"),
        (homes(), {"gamma": [1, "auto"]}, "several numbers"),
        (homes(classes=True), {"epsilon": [0.1]}, "has C and gamma to tune"),
    ],
)
def test_mistakes_are_named(table, grid, message):
    with pytest.raises(ValueError, match=message):
        tuned(table, grid)


def test_progress_rises_to_the_end_and_may_cancel():
    shares = []
    tuned(homes(), {"gamma": [1, 2]}, progress=lambda _, share: shares.append(share))
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)
    with pytest.raises(ValueError, match="enough"):
        tuned(homes(), progress=Mock(side_effect=[None, None, ValueError("enough")]))


def test_class_weights_may_be_keyed_by_what_a_label_was_before_it_became_text():
    table, settings = (
        {"x": np.arange(9.0), "y": [True] * 3 + [False] * 6},
        TableSettings(class_weight={True: 4}),
    )
    assert tuned(table, {"C": [1], "gamma": [1]}, settings).baseline == pytest.approx(6 / 18)
