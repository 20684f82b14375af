"""The search against table models that are fitted afresh on every fold."""

from dataclasses import asdict, replace
from itertools import product
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from idsvmr import IncrementalSVC, IncrementalSVR, TableModel
from idsvmr.analysis.gradients import squared_gradients
from idsvmr.model import State
from idsvmr.tables.roles import schema_of
from idsvmr.tables.settings import TableSettings
from idsvmr.tables.tuning.grid import default_grid
from idsvmr.tables.tuning.result import AXES
from idsvmr.tables.tuning.sampling import sample
from idsvmr.tables.tuning.search import search
from idsvmr.tables.tuning.validation import Fold, splits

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
    for training, test in splits(rows_of(table), settings, 3)[0]:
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
    found = tuned(table, grid | {"C": CS}, settings, weights, exhaustive=True, weigh_columns=False)
    candidates = [dict(zip(AXES[1:], each, strict=True)) for each in product(*map(found.grid.get, AXES[1:]))]
    expected = [refitted_error(table, replace(settings, **each), weights, counted) for each in candidates]
    np.testing.assert_allclose(found.errors.ravel(), expected, rtol=1e-6)
    assert refitted_error(table, found.settings, weights, counted) == pytest.approx(min(expected))


def test_the_shortcuts_skip_much_and_lose_little():
    quick, full = tuned(homes(), {"C": CS}), tuned(homes(), {"C": CS}, exhaustive=True)
    tried = ~np.isnan(quick.errors)
    assert tried.mean() < 0.5
    np.testing.assert_allclose(quick.errors[tried], full.errors[tried], rtol=1e-6)
    assert quick.error < 1.03 * full.error


def test_a_flat_start_does_not_end_a_walk():
    x = np.random.default_rng(0).random(400)
    found = tuned({"x": x, "y": np.where(abs(x - 0.5) < 0.15, "in", "out")}, {"gamma": [0.3]})
    assert found.errors[0, 0, 0, 4] == pytest.approx(found.baseline)
    assert found.error < 0.1


def test_the_grid_follows_the_units_of_unscaled_columns():
    table, settings = homes().drop(columns="view"), TableSettings(scale=False)
    grid, larger = (default_grid(rows_of(table * factor), settings) for factor in (1, 1000))
    for name, factor in {"C": 1e3, "epsilon": 1e3, "gamma": 1e-6}.items():
        assert larger[name] == pytest.approx(np.multiply(grid[name], factor))


def test_an_edge_is_named_only_if_it_is_strictly_best():
    assert tuned(homes(), {"C": [0.001, 0.01], "gamma": [1], "epsilon": [0.01]}).edges == {"C": "highest"}
    assert tuned(homes(), {"C": [1], "gamma": [1, 1e4], "epsilon": [0, 0.9]}).edges == {"gamma": "lowest"}
    constant = tuned(homes().assign(y=7.0), settings=TableSettings(target="y"))
    assert (constant.error, constant.edges) == (0, {})


def test_only_rows_that_the_model_would_learn_from_count():
    table, grid = homes(), {"C": CS, "gamma": [1], "epsilon": [0.01]}
    extra = homes(3, seed=1).assign(y=[5.0, np.nan, 900.0])
    padded = pd.concat([extra[:1], table, extra[1:]])
    found = tuned(padded, grid, TableSettings(window=len(table) + 1), weights=[1] * (len(table) + 2) + [0])
    np.testing.assert_array_equal(found.errors, tuned(table, grid).errors)


def test_folds_get_their_share_of_each_class():
    table = {"x": np.arange(100.0), "y": ["rare"] * 10 + ["common"] * 90}
    parts = splits(rows_of(table), TableSettings())[0]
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
    monkeypatch.setattr(State, "predict", Mock(side_effect=ValueError("our fault")))
    with pytest.raises(ValueError, match="our fault"):
        tuned(homes())


@pytest.mark.parametrize(
    ("table", "grid", "message"),
    [
        (homes(1), {}, "at least 2 rows"),
        (homes(), {"C": [1, -2]}, "or a number above 0, not -2"),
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


def few_columns_matter(count, seed=0):
    X = np.random.default_rng(seed).normal(size=(count, 12))
    return pd.DataFrame(X).add_prefix("x").assign(y=np.sin(2 * X[:, 3]) + X[:, 3] * X[:, 7])


def test_column_weights_find_the_columns_that_matter_and_cut_the_error():
    table, later = few_columns_matter(250), few_columns_matter(200, 1)
    found = tuned(table)
    assert set(list(found.column_weights)[:2]) == {"x3", "x7"}
    plain, weighted = (TableModel(**vars(each)).fit(table) for each in (TableSettings(), found.settings))
    assert np.std(weighted.predict(later) - later.y) < np.std(plain.predict(later) - later.y) / 3


def test_errors_with_column_weights_are_those_of_models_that_learn_them_on_each_fold_alone():
    table, settings, predicted = homes(), TableSettings(C=1.0, gamma=3.0, epsilon=0.03), np.empty(45)
    found, rows = tuned(table, {"C": [1], "gamma": [3], "epsilon": [0.03]}), rows_of(table)
    for training, test in splits(rows, settings, 3)[0]:
        fold = Fold.of(rows.take(training), rows.take(slice(0)), replace(settings, C="auto"), 3)
        weights = {"area": fold.weights[3][0], "view": fold.weights[3][1]}
        model = TableModel(**vars(settings) | {"column_weights": weights}).fit(table.iloc[training])
        predicted[test] = model.predict(table.iloc[test])
    assert found.errors[2].item() == pytest.approx(metrics.root_mean_squared_error(table.y, predicted))


def test_weights_learned_on_noise_do_not_flatter():
    random = np.random.default_rng(0)
    found = tuned(pd.DataFrame(random.normal(size=(80, 150))).add_prefix("x"))
    assert found.error > 0.9 * found.baseline


@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
@pytest.mark.parametrize("classes", [0, 3])
def test_gradients_are_those_of_finite_differences(kernel, classes):
    X = np.random.default_rng(0).random((40, 3))
    y = np.digitize(X[:, 0] + X[:, 1] / 2, [0.5, 1]) if classes else X[:, 0] * X[:, 1]
    state = (IncrementalSVC if classes else IncrementalSVR)(kernel=kernel, C=5).fit(X, y)._fitted_state()
    own = np.array([np.isin(y, pair or y) for pair in state.problems]).T
    expected = np.array(
        [
            np.square(own * (state.decisions(X + step) - state.decisions(X - step))).sum()
            for step in np.eye(3) / 1e3
        ]
    )
    found = squared_gradients(state)
    np.testing.assert_allclose(found / found.sum(), expected / expected.sum(), atol=1e-4)


@pytest.mark.parametrize(
    ("name", "score"),
    [
        ("mae", metrics.mean_absolute_error),
        ("R2", metrics.r2_score),
        ("balanced-accuracy", metrics.balanced_accuracy_score),
        ("f1_macro", lambda *given: metrics.f1_score(*given, average="macro")),
        ("auc", metrics.roc_auc_score),
    ],
)
def test_each_score_is_scikit_learns(name, score):
    table = homes()
    table = table if name in ("mae", "R2") else table.assign(y=table.y > table.y.median())
    found = tuned(table, {"C": [3], "gamma": [2]}, score=name, weigh_columns=False)
    answers = np.empty(len(table))
    for training, test in splits(rows_of(table), found.settings, 3)[0]:
        model = TableModel(**vars(found.settings)).fit(table.iloc[training])
        answers[test] = (model.decision_function if name == "auc" else model.predict)(table.iloc[test])
    assert found.score.value(found.error) == pytest.approx(score(table.y, answers))


def test_copies_share_a_fold_so_that_doubling_a_table_does_not_flatter():
    table = homes(60)
    once, twice = tuned(table), tuned(pd.concat([table, table]).sample(frac=1, random_state=0))
    assert twice.error > 0.8 * once.error


@pytest.mark.parametrize("options", [{}, {"input": "when"}, {"key": "when"}, {"time": "when"}])
@pytest.mark.parametrize("backwards", [False, True])
def test_folds_go_forward_in_time(options, backwards):
    table = homes().assign(when=pd.date_range("2024-01-01", periods=45, freq="h"))
    table, settings = table[::-1] if backwards else table, TableSettings(**options)
    parts, time = splits(rows_of(table, settings), settings)
    assert time == "when"
    assert all(table.when.iloc[training].max() < table.when.iloc[test].min() for training, test in parts)


def test_years_in_order_are_learned_from_and_still_lead_the_folds():
    rows = rows_of(homes().assign(year=1990 + np.arange(45) // 9).iloc[:, [3, 0, 1, 2]])
    assert (rows.columns[0].role, splits(rows, TableSettings())[1]) == ("input", "year")


def test_a_wandering_series_is_not_praised_for_interpolating():
    random = np.random.default_rng(0)
    walks = pd.DataFrame(random.normal(size=(200, 4)).cumsum(axis=0), columns=["a", "b", "c", "y"])
    shuffled, timed = tuned(walks), tuned(walks.assign(hour=pd.date_range("2024", periods=200, freq="h")))
    assert timed.error > 1.5 * shuffled.error


def test_a_rare_class_is_not_ignored_unless_accuracy_is_asked_for():
    def cases(count, seed):
        random = np.random.default_rng(seed)
        y = random.random(count) < 0.04
        return pd.DataFrame(random.normal(size=(count, 2)) + 1.1 * y[:, None]).add_prefix("x").assign(y=y)

    table, later = cases(500, 0), cases(3000, 1)
    found, accurate = tuned(table), tuned(table, score="accuracy")
    assert (found.score.name, found.ignored, accurate.settings.class_weight) == (
        "balanced_accuracy",
        ("True",),
        None,
    )
    said = TableModel(**vars(found.settings)).fit(table).predict(later)
    assert metrics.balanced_accuracy_score(later.y, said) > 0.7


def test_auc_is_refused_if_the_later_rows_have_one_class():
    table = homes().assign(y=["a"] * 10 + ["b"] * 35, when=pd.date_range("2024", periods=45))
    with pytest.raises(ValueError, match="both classes among the later rows"):
        tuned(table, score="auc")


def test_one_far_target_does_not_decide_the_search():
    table, later = few_columns_matter(150).iloc[:, [3, 7, 12]], few_columns_matter(200, 1)
    table.loc[5, "y"] = 1e12
    found = tuned(table)
    assert found.score.name == "mae"
    assert np.abs(TableModel(**vars(found.settings)).fit(table).predict(later) - later.y).median() < 0.1
