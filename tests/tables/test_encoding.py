import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits, load_wine
from sklearn.preprocessing import minmax_scale

from idsvmr.io.table import TableError
from idsvmr.tables.encoding import encoder as encoding
from idsvmr.tables.encoding.encoder import Encoder
from idsvmr.tables.encoding.ranges import ranges_of
from idsvmr.tables.schema import Schema
from idsvmr.tables.roles import schema_of
from idsvmr.tables.settings import TableSettings

TAME = np.linspace(10, 30, 50)


def encoded(data, weights=None, **options):
    options = TableSettings(**options)
    schema = schema_of(data, options)
    rows = schema.rows(data, weights).labelled()
    return schema, rows, Encoder.fit(rows, options)


def wild(values, counts=None):
    counts = np.ones(len(values)) if counts is None else counts
    return ranges_of(np.array([values], float), counts, np.array([True])).wild.get(0, ())


@pytest.mark.parametrize("load", [load_breast_cancer, load_diabetes, load_digits, load_wine])
def test_ordinary_data_is_scaled_as_scikit_learn_scales_it(load):
    frame = load(as_frame=True).frame
    _, rows, encoder = encoded(frame)
    np.testing.assert_allclose(encoder.inputs(rows), minmax_scale(frame.iloc[:, :-1]), atol=1e-14)
    assert encoder.notes == []


def test_each_kind_of_column_and_its_missing_cells():
    frame = pd.DataFrame(
        {
            "day": pd.to_datetime(["2024-01-01", None, "2024-01-05", "2024-01-02"]),
            "count": pd.array([1, 3, None, 5], "Int64"),
            "same": 7.0,
            "blank": np.nan,
            "flag": [True, False, None, True],
            "colour": pd.Categorical(["r", "g", "b", None], ["r", "unused", "g", "b"]),
            "y": [1.0, 2, 3, 5],
        }
    )
    _, rows, encoder = encoded(frame)
    assert dict(zip(encoder.names, encoder.inputs(rows).T.tolist(), strict=True)) == {
        "day": [0, 0.5, 1, 0.25],
        "count": [0, 0.5, 0.5, 1],
        "same": [0, 0, 0, 0],
        "blank": [0, 0, 0, 0],
        "flag=True": [1, 0, 0.5, 1],
        "colour=b": [0, 0, 1, 0],
        "colour=g": [0, 1, 0, 0],
        "colour=r": [1, 0, 0, 0],
    }
    assert (encoder.target_offset, encoder.target_span) == (1, 4)
    assert encoder.needed == {"day", "count", "flag", "colour"}


def test_fixed_ranges_no_scaling_and_weightless_rows():
    data = {"x": [2, 4, None, 50], "y": [1, 2, 3, 90]}
    _, rows, encoder = encoded(data, ranges={"X": (0, 100), "y": (0, 10)})
    assert (encoder.inputs(rows)[:, 0].tolist(), encoder.target_span) == ([0.02, 0.04, 0.5, 0.5], 10)
    _, rows, encoder = encoded(data, [1, 1, 1, 0], scale=False)
    assert (encoder.inputs(rows)[:, 0].tolist(), encoder.target_span) == ([2, 4, 3, 50], 1)


def test_later_tables_are_matched_by_name_and_doubted_where_strange():
    schema, _, encoder = encoded({"Size": [1, 2, 3], "Shape": list("abc"), "y": [1, 2, 3]})
    rows = schema.rows({"extra": [0, 0], "SHAPE": ["c", "new"], " size": [2, -9999]}, only=encoder.needed)
    assert encoder.inputs(rows).tolist() == [[0.5, 0, 0, 1], [-5000, 0, 0, 0]]
    unseen, far = encoder.warnings_for(rows)
    assert "'new'" in unseen
    assert "'Size': 1 row with a value far outside" in far


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([*TAME, -9999], (-9999,)),
        ([*TAME, -9999, -9999, -9999, np.nan], (-9999,)),
        ([*TAME, -9999, -999, 1e30], (-9999, -999, 1e30)),
        ([*TAME * 100, -9999], (-9999,)),
        ([0] * 20 + [1] * 20 + [-9999], (-9999,)),
        ([*TAME * 10_000, -9999], (-9999,)),  # a code, though it is near
        ([*(TAME - 11) * 200, -9999], (-9999,)),
        ([*TAME * 100, 9999], (9999,)),
        ([*(TAME - 11) * 5000, -9999], ()),  # a loss among others
        ([*TAME * 40, 999], ()),  # a price
        ([*TAME, *[-9999] * 60], (-9999,)),  # a sensor that was down for long
        ([0] * 50 + [0.2, 5, -9999], (-9999,)),  # rain
        ([3, 4, 7, -999], (-999,)),
        ([*TAME, 150], ()),  # a long tail
        ([*TAME, *[9999] * 20], ()),  # a group of its own
        ([0] * 50 + [0.01, 5], ()),  # a sparse column
        ([1, 2, 100], ()),
    ],
)
def test_wild_values(values, expected):
    assert wild(values) == expected


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from([0, 1, 2, 3, 50, -99, 1e4]), st.integers(1, 30)), min_size=1))
def test_a_weight_counts_as_that_many_rows_in_any_order(pairs):
    values, counts = np.array(pairs, float).T
    assert wild(values, counts) == wild(values.repeat(counts.astype(int))[::-1])


def test_wild_cells_are_reported_and_neither_stretch_nor_teach():
    _, rows, encoder = encoded({"x": [*TAME, -9999, 20], "y": [*TAME, 20, -9999]})
    assert encoder.inputs(rows)[[0, 49, 50], 0].tolist() == [0, 1, 0.5]
    assert (encoder.target_span, encoder.weights(rows)[-2:].tolist()) == (20, [1, 0])
    assert ["-9999" in note for note in encoder.notes] == [True, True]


def test_an_identifier_is_not_expanded():
    _, _, encoder = encoded({"name": [f"n{i}" for i in range(50)], "x": TAME, "y": TAME})
    assert encoder.names == ["x"]
    assert "'name' looks like an identifier" in encoder.notes[0]


@pytest.mark.parametrize(
    ("y", "task"),
    [
        (["a", "b"], "classification"),
        ([0, 1], "classification"),
        ([0, 1, 2], "regression"),
        ([3, 7], "regression"),
    ],
)
def test_the_task_is_guessed_and_a_last_column_of_dates_is_no_target(y, task):
    schema, rows, _ = encoded({"y": y * 9, "day": np.arange(len(y) * 9).astype("datetime64[D]")})
    assert (schema.target, rows.task) == ("y", task)


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        ({"x": [1], "y": [1]}, {"target": "z"}, "no column 'z'; it has 'x', 'y'"),
        ({"x": [1], "y": [1]}, {"target": "y", "ignore": "Y"}, "both `ignore` and `target`"),
        ({"ab": [1], "AB": [1]}, {"target": "Ab"}, "spell it exactly"),
        ({"x": [1], "y": ["a" * 501]}, {}, "limit of 500 characters"),
        ({"x": [1], "y": ["a"]}, {"task": "regression"}, "for numbers, unlike 'a'"),
        ({"x": ["a"], "y": [1]}, {"ranges": {"x": (0, 1)}}, "numeric part"),
        ({"x": [1, np.inf], "y": [1, 2]}, {}, "row 1, column 'x': inf"),
        ({"x": [1, 2], "y": [1]}, {}, "one length"),
        ({"y": list(map(str, range(30)))}, {}, "like an identifier"),
        ({"y": range(300)}, {"task": "classification"}, "300 classes"),
        (np.eye(2), {}, "not ndarray"),
    ],
)
def test_mistakes_are_named(data, options, cause):
    with pytest.raises(TableError, match=cause):
        encoded(data, **options)


def test_too_many_inputs_are_refused_before_they_are_made(monkeypatch):
    monkeypatch.setattr(encoding, "MAX_INPUT_CELLS", 100)
    with pytest.raises(TableError, match="50 rows of 5 inputs are past the limit"):
        encoded({"x": list("abcde") * 10, "y": TAME})
