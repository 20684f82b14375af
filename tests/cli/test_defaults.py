"""With no options, the commands give a sound model, and say how good it is."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.datasets import load_wine

from idsvmr import TableModel, load
from tests.support.processes import ROOT


def saved(name, columns):
    (frame := pd.DataFrame(columns)).to_csv(name, index=False)
    return frame


@pytest.mark.parametrize(("dearest", "share"), [(499, 0.08), (999, 0.08), (499, 0.04), (499, 0.02)])
def test_a_dear_plan_is_learned_and_scored(idsvmr, dearest, share):
    random = np.random.default_rng(0)
    plan = random.choice(["basic", "team", "large"], 400, p=[0.5, 0.5 - share, share])
    price = np.where(plan == "large", dearest, random.uniform(9, 29, 400) + 20 * (plan == "team"))
    saved("a.csv", {"plan": plan, "seats": random.integers(1, 9, 400), "price": price})
    assert ("--missing 999" in idsvmr("fit", "a.csv", "-o", "m").out) == (dearest == 999)
    predicted = idsvmr("predict", "m", "a.csv").frame.prediction
    np.testing.assert_allclose(predicted[plan == "large"], dearest, rtol=0.05)
    facts = idsvmr("evaluate", "m", "a.csv", "--json").json
    assert (facts["rows"], facts["r2"]) == (400, pytest.approx(metrics.r2_score(price, predicted)))
    assert idsvmr("evaluate", "m", "--loo", "--json").json["r2"] > 0.98


@pytest.mark.parametrize("noise", [0, 0.01, 1])
def test_a_forecast_follows_a_new_level_and_is_scored_on_it(idsvmr, noise):
    levels = np.repeat([20, 100], [600, 60]) + np.random.default_rng(0).normal(0, noise, 660)
    saved("a.csv", {"reading": levels})
    facts = idsvmr("stream", "a.csv", "--lags", 3, "--json").json
    assert facts["forecast"] == pytest.approx(100, abs=5)
    assert facts["naive_error"] == pytest.approx(np.abs(np.diff(levels))[3:].mean())


def test_a_blank_in_a_long_tailed_column_takes_a_typical_value_and_is_counted(idsvmr):
    rooms = np.random.default_rng(0).lognormal(6, 1, 300)
    saved("a.csv", {"rooms": rooms, "floor": np.arange(300) % 3, "value": np.log(rooms)})
    saved("b.csv", {"rooms": [np.median(rooms), np.nan], "floor": 1})
    idsvmr("fit", "a.csv", "-o", "m")
    result = idsvmr("predict", "m", "b.csv")
    assert np.ptp(result.frame.prediction) < 0.25
    assert "1 blank cell" in result.err


def test_one_more_store_does_not_drop_the_column(idsvmr):
    store, effects = np.arange(800) % 200, np.random.default_rng(0).normal(0, 10, 200)
    saved(
        "a.csv", {"store": [f"s{each}" for each in store], "x": np.sin(np.arange(800)), "y": effects[store]}
    )
    saved("b.csv", {"store": ["new"], "x": [0], "y": [1]})
    idsvmr("fit", "a.csv", "-o", "m")
    idsvmr("add", "m", "b.csv")
    assert idsvmr("evaluate", "m", "a.csv", "--json").json["r2"] > 0.95


def test_the_date_does_not_spoil_a_later_month(idsvmr):
    tutorial, errors = ROOT / "docs" / "tutorial", []
    for options in ([], ["--ignore", "date"], ["--input", "date"]):
        idsvmr("fit", tutorial / "january.csv", "-o", "m", "--keep", "customer", *options)
        errors.append(idsvmr("evaluate", "m", tutorial / "february.csv", "--json").json["rmse"])
    assert errors[0] == errors[1] < errors[2]


def test_fit_ends_with_the_score_of_leaving_out_each_row_and_its_copies(idsvmr, sales):
    frame, fixed = (
        sales[["visits", "total"]][:50],
        {"ranges": {"visits": (0, 50), "total": (0, 600)}, "gamma": 2},
    )
    twice = saved("twice.csv", pd.concat([frame, frame]))
    refits = [TableModel(**fixed).fit(twice.drop(i)).predict(frame.loc[[i]])[0] for i in frame.index]
    expected = metrics.root_mean_squared_error(frame.total, refits)
    fit = ("fit", "twice.csv", "-o", "m", "--range", "visits=0:50", "--range", "total=0:600", "--gamma", 2)
    assert idsvmr(*fit).out.splitlines()[-1].startswith(f"Leave-one-out RMSE {expected:.4g}, against")
    assert idsvmr("evaluate", "m", "--loo", "--json").json["rmse"] == pytest.approx(expected)


def test_equal_rows_of_a_few_labels_are_not_taken_for_copies(idsvmr):
    random = np.random.default_rng(0)
    deck, sex = random.choice(list("abc"), 300), random.choice(list("fm"), 300)
    saved("a.csv", {"deck": deck, "sex": sex, "saved": (sex == "f") ^ (random.random(300) < 0.2)})
    assert idsvmr("fit", "a.csv", "-o", "m", "--json").json["loo"]["accuracy"] > 0.75


@pytest.mark.parametrize("classes", [False, True])
def test_a_model_of_noise_is_said_to_be_no_better(idsvmr, classes):
    x, y = np.random.default_rng(0).normal(size=(2, 200))
    saved("a.csv", {"x": x, "y": y > 0.5 if classes else y})
    assert idsvmr("fit", "a.csv", "-o", "m").out.splitlines()[-1].startswith("The model is no ")


def test_a_rare_class_that_is_missed_is_named_and_can_be_weighed(idsvmr):
    random = np.random.default_rng(0)
    y = (random.random(800) < 0.04).astype(int)
    saved("a.csv", {"a": random.normal(size=800) + 1.2 * y, "b": random.normal(size=800), "y": y})
    assert f"of the {y.sum()} rows of '1'; --class-weight balanced" in idsvmr("fit", "a.csv", "-o", "m").out
    assert (
        idsvmr("fit", "a.csv", "-o", "m", "--class-weight", "1=25", "-C", 0.1, "--json").json["loo"][
            "recall"
        ]["1"]
        > 0.5
    )
    assert load("m").state.formulation.weights.tolist() == (1 + 24 * y).tolist()
    assert "names 'yes'" in idsvmr("fit", "a.csv", "-o", "m", "--class-weight", "yes=9", code=1).err
    assert "No row has the class '2'" in idsvmr("retune", "m", "--class-weight", "2=9").out


@pytest.mark.parametrize("classes", [2, 3])
def test_class_scores_are_scikit_learns(idsvmr, classes):
    wine = load_wine(as_frame=True).frame.iloc[:, [0, 2, -1]].query(f"target < {classes}")
    saved("a.csv", wine[::2].assign(w=1))
    test = saved("b.csv", wine[1::2].assign(w=np.arange(len(wine) // 2) % 3 + 1))
    idsvmr("fit", "a.csv", "-o", "m", "--task", "classification", "--weight", "w")
    facts, model, weighted = (
        idsvmr("evaluate", "m", "b.csv", "--json").json,
        load("m"),
        {"sample_weight": test.w},
    )
    said, scores = model.predict(test), model.decision_function(test)
    actual = test.target if classes == 2 else pd.get_dummies(test.target)
    assert facts["auc"] == pytest.approx(metrics.roc_auc_score(actual, scores, **weighted))
    assert facts["balanced_accuracy"] == pytest.approx(
        metrics.balanced_accuracy_score(test.target, said, **weighted)
    )
    assert list(facts["recall"].values()) == pytest.approx(
        metrics.recall_score(test.target, said, average=None, **weighted)
    )


def test_a_tube_that_covers_every_target_is_named_with_a_cure(idsvmr):
    saved("a.csv", {"x": range(8), "y": np.arange(8) ** 2 * 1e-5})
    (note,) = (
        each for each in idsvmr("fit", "a.csv", "-o", "m", "--no-scale").out.splitlines() if "covers" in each
    )
    idsvmr("retune", "m", *note.rstrip(".").split()[-2:])
    assert idsvmr("evaluate", "m", "a.csv", "--json").json["r2"] > 0.99


def test_a_saved_model_can_change_its_scaling(idsvmr, sales):
    idsvmr("fit", "a.csv", "-o", "m", "--scale", "range")
    idsvmr("retune", "m", "--scale", "robust", "--column-weight", "visits=2")
    fresh = TableModel(column_weights={"visits": 2}).fit(pd.read_csv("a.csv", dtype=str))
    np.testing.assert_allclose(
        idsvmr("predict", "m", "b.csv").frame.prediction, fresh.predict(sales[40:80]), atol=1e-5
    )


def test_a_table_of_many_nominal_columns_is_generalised_from(idsvmr):
    letters = np.random.default_rng(0).choice(list("ACGT"), (900, 60))
    frame = (
        pd.DataFrame(letters).add_prefix("p").assign(y=(letters[:, 28:33] == list("AGGTA")).sum(axis=1) > 1)
    )
    saved("a.csv", frame[:600])
    saved("b.csv", frame[600:])
    accuracies = []
    for options in ([], ["--scale", "range", "-C", 6, "--gamma", "root"]):
        idsvmr("fit", "a.csv", "-o", "m", *options)
        accuracies.append(idsvmr("evaluate", "m", "b.csv", "--json").json["accuracy"])
    assert accuracies[0] > 0.85 > 0.75 > accuracies[1]


def test_a_curve_of_one_input_shows_its_dip(idsvmr):
    x = np.linspace(0, 60, 121)
    saved("a.csv", {"x": x, "y": -100 * np.exp(-(((x - 20) / 5) ** 2))})
    idsvmr("fit", "a.csv", "-o", "m")
    assert idsvmr("predict", "m", "a.csv").frame.prediction.min() < -85
