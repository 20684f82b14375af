import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits, load_wine
from sklearn.preprocessing import minmax_scale, scale

from idsvmr.io.table import TableError
from idsvmr.tables.encoding import encoder as encoding
from idsvmr.tables.encoding.encoder import Encoder
from idsvmr.tables.encoding.missing_codes import MissingCodes
from idsvmr.tables.encoding.notes import notes_on, warnings_for
from idsvmr.tables.encoding.scaling import Turnover
from idsvmr.tables.roles import schema_of
from idsvmr.tables.settings import TableSettings

TAME = np.linspace(10, 30, 50)


def encoded(data, weights=None, **options):
    options = TableSettings(**options)
    schema = schema_of(data, options)
    rows = schema.rows(data, weights).labelled()
    return schema, rows, Encoder.fit(rows, options)


def codes_in(values):
    return MissingCodes.of(np.array([values], float), np.ones(len(values)), np.array([True])).held.get(0, ())


def robustly(values):
    """The manual's formula, in plain numpy."""
    median = np.nanquantile(values, 0.5, method="lower")
    distances = np.abs(values - median)
    spread = 2 ** np.round(np.log2(np.quantile(distances[distances > 0], 0.65, method="lower")))
    centre = np.round(np.round(2 * median / spread) / 4) * 2 * spread
    return 0.5 + np.arcsinh((values - centre) / (2 * spread)) / 3


@pytest.mark.parametrize("load", [load_breast_cancer, load_diabetes, load_digits, load_wine])
def test_each_scaling_is_what_it_says(load):
    frame = load(as_frame=True).frame
    frame = frame.loc[:, frame.nunique() > 1]
    X = frame.iloc[:, :-1].to_numpy()
    expected = {"range": minmax_scale(X), "standard": scale(X), "robust": np.apply_along_axis(robustly, 0, X)}
    for name, inputs in expected.items():
        _, rows, encoder = encoded(frame, scale=name)
        np.testing.assert_allclose(encoder.inputs(rows), inputs, atol=1e-12)
        if name != "robust" or np.abs(inputs - 0.5).max() < 1.3:  # or some values count as nearer
            assert encoder.variance == pytest.approx(inputs.var(axis=0).sum())
        assert notes_on(encoder) == []


def test_an_ordinary_column_spans_about_one_and_a_long_tail_is_drawn_in():
    random = np.random.default_rng(0)
    _, rows, encoder = encoded(
        {
            "plain": random.normal(70, 8, 999),
            "tail": random.pareto(0.3, 999),
            "y": 0 * TAME[0] + random.random(999),
        }
    )
    X = encoder.inputs(rows)
    assert 0.7 < np.ptp(X[:, 0]) < 1.3
    assert np.ptp(X[:, 1]) < 10 < 1e6 < np.ptp(rows.cells[1])
    for x, each, cells in zip(X.T, encoder.input_scales, rows.cells, strict=False):
        np.testing.assert_allclose(each.value(x), cells, rtol=1e-9, atol=1e-9)


COLUMNS = {
    "normal": lambda random, n: random.normal(5, 3, n),
    "tailed": lambda random, n: random.pareto(0.7, n),
    "few values": lambda random, n: random.integers(0, 4, n),
    "mostly 0": lambda random, n: random.exponential(size=n) * (random.random(n) < 0.1),
    "half 0": lambda random, n: random.normal(3, 1, n) * (random.random(n) < 0.5),
    "trend": lambda random, n: np.arange(n) + 0.5,
    "shift": lambda random, n: random.normal(size=n) + 50 * (np.arange(n) > n / 2),
    "blanks": lambda random, n: np.where(random.random(n) < 0.7, np.nan, random.random(n)),
    "codes": lambda random, n: np.where(random.random(n) < 0.005, -9999, random.random(n)),
}


@pytest.mark.parametrize(("seed", "window"), [(0, 30), (1, 150), (2, 400), (3, 400)])
def test_an_encoder_that_follows_the_rows_equals_a_fresh_one_and_seldom_changes(seed, window):
    random, count, options = np.random.default_rng(seed), 900, TableSettings()
    data = {name: make(random, count) for name, make in COLUMNS.items()} | {"y": random.lognormal(size=count)}
    _, rows, _ = encoded(data, random.choice([0, 0.5, 1, 3.3], count) if seed == 3 else None)
    encoder, changes = Encoder.fit(rows.take(slice(window)), options), 0
    for end in range(window + 1, count):
        held, moved = rows.take(slice(end - window, end)), rows.take([end - window - 1, end - 1])
        followed = Encoder.fit(held, options, encoder, Turnover(moved.cells, moved.counts * [-1, 1]))
        fresh = Encoder.fit(held, options)
        assert followed.encodes_like(fresh)
        assert followed.variance == pytest.approx(fresh.variance, rel=1e-9)
        encoder, changes = (
            followed,
            changes + (not np.array_equal(followed.inputs(held), encoder.inputs(held))),
        )
    assert changes / (count - window) < 100 / window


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
    _, rows, encoder = encoded(frame, scale="range", input="day")
    assert dict(zip(encoder.names, encoder.inputs(rows).T.tolist(), strict=True)) == {
        "day": pytest.approx([0, 0.25, 1, 0.25], abs=0.07),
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
    assert (encoder.inputs(rows)[:, 0].tolist(), encoder.target_span) == ([0.02, 0.04, 0.04, 0.5], 10)
    _, rows, encoder = encoded(data, [1, 1, 1, 0], scale=False)
    assert (encoder.inputs(rows)[:, 0].tolist(), encoder.target_span) == ([2, 4, 2, 50], 1)


def test_later_tables_are_matched_by_name_and_doubted_where_strange():
    schema, _, encoder = encoded({"Size": [1, 2, 3], "Shape": list("abc"), "y": [1, 2, 3]}, scale="range")
    rows = schema.rows(
        {"extra": [0] * 3, "SHAPE": ["c", "new", "a"], " size": [3, -99, -9999]}, only=encoder.needed
    )
    assert encoder.inputs(encoder.cleaned(rows)).tolist() == [[1, 0, 0, 1], [-50, 0, 0, 0], [0.5, 1, 0, 0]]
    blank, unseen, far = warnings_for(encoder, rows)
    assert blank == "Filled in 1 blank cell with a typical value: 1 in 'Size'."
    assert "'new'" in unseen
    assert "'Size': 1 row with a value far outside" in far


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([*TAME, -9999], (-9999,)),
        ([*TAME, -9999, -9999, -9999, np.nan], (-9999,)),
        ([*TAME, -9999, -999, 1e30], (-9999, -999)),
        ([*TAME * 100, -9999], (-9999,)),
        ([0] * 20 + [1] * 20 + [-9999], (-9999,)),
        ([*TAME * 10_000, -9999], (-9999,)),  # a code, though it is near
        ([*(TAME - 11) * 200, -9999], (-9999,)),
        ([*TAME, 9999], (9999,)),
        ([*TAME * 100, 9999], ()),
        ([7, 7, -9999], (-9999,)),
        ([*TAME, 999], ()),
        ([*TAME, *[9999] * 20], ()),  # a group of its own
        ([*TAME, 1e30], ()),
        ([*(TAME - 11) * 5000, -9999], ()),  # a loss among others
        ([*TAME * 40, 999], ()),  # a price
        ([*TAME, *[-9999] * 60], (-9999,)),  # a sensor that was down for long
        ([0] * 50 + [0.2, 5, -9999], (-9999,)),  # rain
        ([3, 4, 7, -999], (-999,)),
        ([*TAME, 150], ()),  # a long tail
        ([*TAME, *[499] * 4], ()),  # a dearer plan
        ([0] * 50 + [0.01, 5], ()),  # a sparse column
        ([1, 2, 100], ()),
    ],
)
def test_only_runs_of_nines_far_from_the_rest_are_codes(values, expected):
    assert codes_in(values) == expected


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from([0, 1, 2, 3, 50, -99, 1e4]), st.integers(1, 30)), min_size=1))
def test_a_weight_counts_as_that_many_rows_in_any_order(pairs):
    values, counts = np.array(pairs, float).T
    repeated = values.repeat(counts.astype(int))[::-1]
    weighted, plain = (
        encoded({"x": x, "y": x}, weights, task="regression")[2]
        for x, weights in ((values, counts), (repeated, None))
    )
    assert weighted.encodes_like(plain)
    assert weighted.typical_gamma == plain.typical_gamma


def test_codes_are_reported_and_neither_stretch_nor_teach():
    _, rows, encoder = encoded({"x": [*TAME, -9999, 20], "y": [*TAME, 20, -9999]}, scale="range")
    assert encoder.inputs(rows)[[0, 49, 50], 0].tolist() == [0, 1, 0.5]
    assert (encoder.target_span, encoder.weights(rows)[-2:].tolist()) == (20, [1, 0])
    assert ["-9999" in note for note in notes_on(encoder)] == [True, True]


def test_an_identifier_is_not_expanded():
    _, _, encoder = encoded({"name": [f"n{i}" for i in range(50)], "x": TAME, "y": TAME})
    assert encoder.names == ["x"]
    assert "'name' looks like an identifier" in notes_on(encoder)[0]


def test_labels_that_recur_are_learned_from_until_they_pass_the_limit_on_size(monkeypatch):
    names = [*np.repeat([f"common{i}" for i in range(10)], 4), *np.repeat([f"rare{i}" for i in range(15)], 2)]
    data = {"name": names + [f"once{i}" for i in range(60)], "y": np.sin(np.arange(130))}
    assert encoded(data, input="name")[2].width == 85
    assert encoded(data)[2].width == 25
    monkeypatch.setattr(encoding, "MAX_INPUT_CELLS", 130 * 24)
    encoder = encoded(data)[2]
    assert encoder.names == [f"name=common{i}" for i in range(10)]
    assert "75 labels with under 4 rows" in notes_on(encoder)[0]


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
        ({"y": [f"n{i}" for i in range(30)]}, {}, "like an identifier"),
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


@pytest.mark.parametrize("seed", range(10))
def test_a_column_with_one_odd_value_has_a_spread_whatever_the_weights(seed):
    weights = np.random.default_rng(seed).uniform(1, 1.3, 50)
    _, rows, encoder = encoded({"x": [0] + [1] * 49, "y": TAME}, [1, *weights[1:]])
    assert encoder.input_scales[0].span == 6
    assert np.ptp(encoder.inputs(rows)) > 0.1
