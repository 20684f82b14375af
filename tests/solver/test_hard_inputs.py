"""Small inputs that break other exact solvers: ties, duplicates, empty sets and extreme scales."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from idsvmr import IncrementalSVC, IncrementalSVR
from tests.support import sources
from tests.support.tasks import THREE_CLASSES
from tests.support.twin import Twin, refused, values


def integer_grid(random):
    X = np.indices((8, 8)).reshape(2, -1).T.astype(float)
    return X, X[:, 0] - X[:, 1] + random.integers(-1, 2, 64), {"kernel": "linear", "epsilon": 0.5}


def on_the_tubes_edges(random):
    X = random.random((50, 2))
    return (
        X,
        X @ [1.0, -2.0] + random.choice([-0.1, 0.1], 50),
        {"kernel": "linear", "epsilon": 0.1, "C": 10.0},
    )


def pairs_a_tube_apart(random):
    X, y = sources.smooth(random, 25)
    return np.vstack([X, X]), np.append(y - 0.1, y + 0.1), {"epsilon": 0.1, "C": 10.0}


def repeated_exactly(random):
    return *sources.duplicated(random, 60), {"C": 10.0}


def repeated_nearly(random):
    return *sources.nearly_duplicated(random, 60), {"C": 10.0}


def one_input_throughout(random):
    return np.ones((30, 2)), random.integers(0, 5, 30).astype(float), {}


def inputs_of_zero(random):
    return np.zeros((30, 2)), random.random(30), {"kernel": "linear"}


def no_tube(random):
    return *sources.smooth(random, 50), {"epsilon": 0.0, "C": 10.0}


def every_row_at_its_bound(random):
    return *sources.smooth(random, 48), {"C": 1e-6, "epsilon": 0.0}


def every_row_in_support(random):
    return *sources.smooth(random, 50), {"C": 1e3, "gamma": 1e3, "epsilon": 0.0}


def targets_like_unix_times(random):
    return *sources.distant(random, 50), {"C": 10.0}


def tiny_inputs_and_a_huge_c(random):
    return *sources.tiny(random, 50), {"C": 1e6}


def inputs_far_from_zero(random):
    X, y = sources.wide(random, 50)
    return X + 1e6, y, {"C": 10.0}


def one_wild_input(random):
    X, y = sources.wide(random, 50)
    X[7, 0] = -9.999e9
    return X, y, {"C": 10.0}


CASES = [
    integer_grid,
    on_the_tubes_edges,
    pairs_a_tube_apart,
    repeated_exactly,
    repeated_nearly,
    one_input_throughout,
    inputs_of_zero,
    no_tube,
    every_row_at_its_bound,
    every_row_in_support,
    targets_like_unix_times,
    tiny_inputs_and_a_huge_c,
    inputs_far_from_zero,
    one_wild_input,
]


@pytest.mark.parametrize("chunk", [100, 7, 1], ids=["at_once", "in_chunks", "singly"])
@pytest.mark.parametrize("case", CASES)
def test_exact_however_the_rows_come_and_go(task, case, chunk):
    for seed in range(2):
        random = np.random.default_rng(seed)
        X, y, settings = case(random)
        order, y, twin = random.permutation(len(y)), task.targets(y), task.twin(**settings)
        for start in range(0, len(y), chunk):
            twin.partial_fit(X[order[start : start + chunk]], y[order[start : start + chunk]])
        twin.check()
        leaving = random.permutation(len(y))[6:]
        for start in range(0, len(leaving), chunk):
            twin.forget(leaving[start : start + chunk])
        twin.check(X)


def test_a_window_over_a_rounded_series_stays_full_and_exact(task):
    series = (np.sin(np.arange(403) / 8) + np.random.default_rng(0).normal(0, 0.05, 403)).round(1)
    X, y = np.lib.stride_tricks.sliding_window_view(series[:-1], 3), task.targets(series[3:])
    twin = task.twin(window=100, epsilon=0.1, C=10.0)
    for i in range(400):
        twin.partial_fit(X[i : i + 1], y[i : i + 1])
        if i % 25 == 24:
            twin.check()
    assert_array_equal(twin.model.ids_, np.arange(300, 400))


def test_three_points_come_and_go_and_come_again(task):
    X, y = np.array([[0.0], [1.0], [2.0]]), np.array([0, 1, 0])
    twin = task.twin(C=0.01, epsilon=0.1)
    for _ in range(2):
        for i in range(3):
            twin.partial_fit(X[i : i + 1], y[i : i + 1]).check(X)
        for row in twin.ids:
            twin.forget([row]).check(X)
        with refused(twin.model, match="no rows|empty"):
            twin.model.predict(X)


def test_w0_is_in_the_middle_when_every_row_is_at_its_bound():
    model = IncrementalSVR(C=1e-9, epsilon=0.0).fit([[0], [1], [2], [3]], [0.0, 1.0, 5.0, 100.0])
    assert_array_equal(model.sets_, ["E"] * 4)
    assert model.intercept_ == pytest.approx([3.0], abs=1e-8)


@pytest.mark.parametrize(
    ("y", "middle"), [([7.0, 7.0, 7.0], 7.0), ([0.0, 0.0, 0.0], 0.0), ([1.0, 1.1, 1.8], 1.4)]
)
def test_a_tube_wider_than_the_targets_predicts_their_middle(y, middle):
    model = IncrementalSVR(epsilon=0.5)
    for x, target in enumerate(y):
        model.partial_fit([[x]], [target])
    assert_allclose(model.predict([[0.5], [40.0]]), middle, rtol=1e-14)
    assert_array_equal(model.sets_, ["O"] * 3)


def test_a_constant_target_with_no_tube():
    X, _ = sources.smooth(np.random.default_rng(0), 30)
    twin = Twin(IncrementalSVR(epsilon=0.0)).fit(X, np.full(30, 0.1))
    twin.check()
    twin.partial_fit(X[:1], [5.0]).check()
    twin.forget([30]).check()


@pytest.mark.parametrize("source", [sources.smooth, sources.grid])
def test_c_there_and_back(task, source):
    twin = task.twin(C=0.01).fit(*task.rows(80, source=source))
    for C in [0.1, 1.0, 10.0, 100.0, 10.0, 1.0, 0.1, 0.01, 100.0, 0.01]:
        twin.retune(C=C).check()


def test_a_polynomial_kernel_on_raw_columns_says_to_scale(task):
    X, y = task.rows(60)
    with pytest.raises(ValueError, match="scale"):
        task.model(kernel="poly").fit(X + 1e5, y)
    twin = task.twin(60, kernel="poly", gamma="auto")
    with refused(twin.model, match="scale"):
        twin.model.partial_fit(X[:1] + 1e5, y[:1])
    twin.partial_fit(X[:1], y[:1]).check()


@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
def test_inputs_whose_squares_overflow_are_fitted_or_refused(task, kernel):
    twin, (X, y) = task.twin(30, kernel=kernel), task.rows(1, seed=1)
    try:
        twin.model.partial_fit(X * 1e200, y)
    except ValueError:
        twin.check()
    else:
        assert kernel == "rbf"
        assert np.isfinite(values(twin.model, twin.rows.X)).all()
        assert twin.model.kkt_violation() <= twin.model.tolerance_


@pytest.mark.parametrize("wild", [-9999.0, 1e12])
def test_a_wild_target_does_little_harm_and_none_once_forgotten(wild):
    X, y = sources.smooth(np.random.default_rng(0), 200)
    twin = Twin(IncrementalSVR(epsilon=0.05)).fit(X, y)
    clean = twin.model.predict(X)
    twin.partial_fit(X[:1], [wild]).check()
    if wild == -9999.0:
        assert abs(twin.model.predict(X) - clean).max() < 0.05
    twin.forget([200]).check()


@pytest.mark.parametrize("settings", [{}, {"gamma": "scale"}, {"class_weight": "balanced"}], ids=str)
def test_weight_0_is_absence_and_weight_2_is_a_copy(task, settings):
    settings = settings if task.classes else {"gamma": settings.get("gamma", 2.0)}
    X, y = task.rows(60)
    counts = np.append([0, 0, 0], np.random.default_rng(0).integers(0, 3, 57))
    twin = task.twin(**settings).fit(X[:30], y[:30], counts[:30]).partial_fit(X[30:], y[30:], counts[30:])
    twin.check()
    repeated = task.model(**settings).fit(X.repeat(counts, axis=0), y.repeat(counts))
    assert_allclose(values(twin.model, X), values(repeated, X), atol=1e-7)


def test_a_class_of_weight_0_is_no_class():
    X, y = sources.labelled(sources.smooth, 3)(np.random.default_rng(0), 60)
    twin = Twin(IncrementalSVC(class_weight="balanced")).fit(X, y, y != "ant")
    twin.check()
    assert twin.model.classes_.tolist() == ["bee", "cricket"]
    assert "ant" not in y[twin.model.support_]
    twin.amend(twin.ids[y == "ant"][:1], sample_weight=[1.0]).check()
    assert twin.model.classes_.tolist() == ["ant", "bee", "cricket"]


def test_rows_that_all_set_out_tied_do_not_cycle():
    """Dropping whichever row of S is falling fastest returns to the same S again and again here."""
    X, y = (np.delete(each, 3, 0) for each in THREE_CLASSES.rows(14, 426, sources.uneven))
    twin = THREE_CLASSES.twin(kernel="linear", C=100.0).fit(X[y != "ant"], y[y != "ant"])
    assert twin.model.report_.fallbacks == 0
    twin.check()


def test_inputs_that_do_not_vary_have_a_gamma_of_one():
    Twin(IncrementalSVR(kernel="poly", gamma="scale", C=100.0)).fit([[3, 3], [3, 3]], [0, 1]).check()
