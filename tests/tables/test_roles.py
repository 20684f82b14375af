"""What a table's columns are taken for, with no options."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, load_iris, load_wine

from idsvmr import TableModel, load
from idsvmr.io.table import TableError
from idsvmr.tables.roles import schema_of
from idsvmr.tables.settings import TableSettings

RANDOM, COUNT = np.random.default_rng(0), 60
X, SHUFFLE = RANDOM.normal(size=COUNT), RANDOM.permutation(COUNT)
DAYS = np.datetime64("2024-01-01") + np.arange(COUNT)
BASE = {"x": X, "y": 2 * X}


def roles(data, **settings):
    return {column.name: column.role for column in schema_of(data, TableSettings(**settings)).columns}


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("instant", np.arange(COUNT) + 1, "id"),
        ("Unnamed: 0", RANDOM.permutation(9000)[:COUNT], "id"),
        ("n", SHUFFLE, "id"),
        ("order", np.sort(RANDOM.permutation(75)[:COUNT]) + 1001, "id"),
        ("CustomerID", RANDOM.integers(10**5, 10**6, COUNT), "id"),
        ("Sample code number", RANDOM.permutation(10**5)[:COUNT] + 10**6, "id"),
        ("Reynolds number", RANDOM.permutation(10**5)[:COUNT], "input"),
        ("column1", RANDOM.permutation(4000)[:COUNT], "input"),
        ("age", np.arange(COUNT), "input"),
        ("years", np.arange(COUNT) + 18, "input"),
        ("price", np.sort(RANDOM.permutation(10**5)[:COUNT]), "input"),
        ("paid", RANDOM.permutation(10**5)[:COUNT], "input"),
        ("children_no", SHUFFLE % 4, "input"),
        ("date", DAYS, "time"),
        ("when", DAYS[::-1], "time"),
        ("sold", DAYS[SHUFFLE], "time"),
        ("date of birth", DAYS[SHUFFLE], "input"),
        ("timestamp", 1.7e9 + 3600 * np.arange(COUNT), "time"),
        ("Year", 1950 + np.arange(COUNT), "time"),
        ("year", np.sort(70 + SHUFFLE % 12), "input"),
        ("timestamp", 1.7e9 + 3600 * SHUFFLE, "time"),
        ("died", np.where(SHUFFLE < 9, DAYS, np.datetime64("NaT", "D")), "input"),
        ("hour", np.arange(COUNT) % 24, "input"),
    ],
)
def test_counters_ids_and_the_time_are_set_aside_unless_asked_for(name, values, role):
    assert roles({name: values} | BASE)[name] == role
    assert roles({name: values} | BASE, input=name)[name] == "input"
    is_named = name in ("Unnamed: 0", "CustomerID")
    assert roles({name: values, "y": X})[name] == ("id" if is_named else "input")  # with no other input


def test_a_date_that_follows_the_time_is_set_aside_too():
    dates = {"joined": DAYS[SHUFFLE], "ordered": DAYS, "shipped": DAYS + SHUFFLE % 5}
    assert list(roles(dates | BASE).values())[:3] == ["input", "time", "date"]


def test_an_id_that_recurs_is_learned_as_labels():
    model = TableModel().fit({"store_id": SHUFFLE % 3 + 7} | BASE)
    assert model.encoder.names == ["x", "store_id=7", "store_id=8", "store_id=9"]


def test_what_is_set_aside_is_reported_and_found_but_neither_learned_nor_required(tmp_path):
    iris = load_iris(as_frame=True).frame
    TableModel().fit(iris.assign(Id=np.arange(150) + 1, day=np.arange(150).astype("M8[D]"))).save(
        tmp_path / "m"
    )
    model = load(tmp_path / "m")
    assert [note.split()[1] for note in model.notes_] == ["'Id'", "'day'"]
    assert model.ids_where("id", 5).tolist() == [4]
    expected = TableModel().fit(pd.concat([iris, iris[:3]])).decision_function(iris)
    np.testing.assert_allclose(model.partial_fit(iris[:3]).decision_function(iris), expected, atol=1e-7)


@pytest.mark.parametrize(
    ("last", "cause"),
    [([0] * COUNT, "same value in every row"), (["late", "call"] * 2 + [None] * 56, "mostly blank")],
)
def test_a_last_column_that_is_no_likely_target_is_asked_about(last, cause):
    with pytest.raises(TableError, match=f"'last'.*{cause}.*`target`"):
        TableModel().fit(BASE | {"last": last})
    assert TableModel(target="last").fit(BASE | {"last": last}).schema.target == "last"


def rating():
    inputs = RANDOM.normal(size=(400, 3))
    rated = (inputs[:, 0] + RANDOM.normal(0, 0.4, 400)).round().clip(-2, 2) + 3
    return pd.DataFrame(inputs).assign(y=rated)


@pytest.mark.parametrize(
    ("table", "task"),
    [
        ({"x": X, "y": np.where(X > 0, 2, 4)}, "classification"),
        ({"x": X, "y": np.where(X > 0, "a", "b"), "day": DAYS}, "classification"),
        ({"x": X, "y": (SHUFFLE % 5).astype(str)}, "classification"),
        *((each(as_frame=True).frame, "classification") for each in (load_digits, load_iris, load_wine)),
        (rating(), "regression"),
        ({"x": X, "y": RANDOM.poisson(2, COUNT)}, "regression"),
        ({"x": X, "y": np.array([9, 19, 49, 499])[np.digitize(X, [-1, 0, 1])]}, "regression"),
        ({"x": X, "y": X.astype(str)}, "regression"),
    ],
)
def test_the_task_is_chosen_by_evidence(table, task):
    assert TableModel().rows_to_fit(table).task == task


@pytest.mark.parametrize("y", [X > 0, (X > 0) * 2, pd.Categorical((X > 0) * 1), pd.array(X > 0, "boolean")])
def test_predictions_have_the_targets_type(y, tmp_path):
    table = pd.DataFrame({"x": X, "y": y})
    TableModel().fit(table[:40]).partial_fit(table[40:]).save(tmp_path / "m")
    model = load(tmp_path / "m")
    for said in (
        model.predict(table),
        model.loo_predict(),
        TableModel().fit(model.to_frame()).predict(table),
    ):
        assert said.dtype == np.array(table.y.tolist()).dtype == model.classes_.dtype
        assert np.mean(said == np.asarray(y)) > 0.9


def test_a_column_of_weights_is_the_same_as_sample_weights():
    table = pd.DataFrame(BASE | {"w": SHUFFLE % 4 / 2})
    model = TableModel(weight="W").fit(table[:40]).partial_fit(table[40:]).amend([3], sample_weight=7)
    table.loc[3, "w"] = 7
    for fresh in (
        TableModel().fit(BASE, sample_weight=table.w),
        TableModel(weight="w").fit(model.to_frame()),
    ):
        np.testing.assert_allclose(model.predict(BASE), fresh.predict(BASE), atol=1e-7)
    for bad in (-1, np.nan):
        with pytest.raises(TableError, match="row 0, column 'w': a weight must be"):
            model.partial_fit(table.assign(w=bad))
    with pytest.raises(TableError, match="no column 'w'"):
        model.partial_fit(BASE)


@pytest.mark.parametrize("name", ["Id", "n"])
@pytest.mark.parametrize("copies", [1, COUNT])
def test_copied_rows_do_not_hide_a_counter(name, copies):
    table = pd.DataFrame({name: np.arange(COUNT)} | BASE)
    assert roles(pd.concat([table, table[:copies]]))[name] == "id"


def test_the_day_of_the_year_is_an_input_though_it_seldom_falls():
    day = np.arange(1095) % 365
    assert roles({"day": day, "x": np.sin(np.arange(1095)), "y": np.cos(day / 58)})["day"] == "input"


def test_large_weights_do_not_make_names_recur():
    assert TableModel().fit({"name": [f"n{i}" for i in SHUFFLE]} | BASE, sample_weight=900).encoder.names == [
        "x"
    ]


def test_a_forgotten_label_of_another_type_leaves_no_trace():
    model = TableModel().fit({"x": X, "y": X > 0}).partial_fit({"x": [0], "y": ["maybe"]})
    assert (model.predict(BASE).dtype.kind, model.forget([COUNT]).predict(BASE).dtype.kind) == ("U", "b")


def test_ranks_are_inputs_and_a_last_column_of_subjects_is_no_target():
    found = roles({"x": X, "wealth": SHUFFLE + 1, "y": X, "subject": np.arange(COUNT) // 2})
    assert found == {"x": "input", "wealth": "input", "subject": "input", "y": "target"}


@pytest.mark.parametrize("unit", [1e-3, 1e3])
def test_the_default_C_allows_for_the_unit_of_the_weights(unit):
    noisy = {"x": X, "y": X + np.sin(SHUFFLE)}
    plain, weighted = TableModel().fit(noisy), TableModel(weight="w").fit(noisy | {"w": np.full(COUNT, unit)})
    assert pytest.approx(plain.settings.C / unit) == weighted.settings.C
    assert np.abs(weighted.predict(noisy) - plain.predict(noisy)).mean() < 0.15
