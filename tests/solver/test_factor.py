"""The Cholesky factor's updates, beside numpy's linear algebra."""

import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics.pairwise import rbf_kernel

from idsvmr.solver import factor as cholesky


@numba.njit
def append(factor, column, diagonal):
    cholesky.append(factor, column, diagonal)


@numba.njit
def drop(factor, size, gone, x):
    cholesky.drop(factor, size, gone, x)


@numba.njit
def solve(factor, x, total):
    cholesky.forward(factor.R, x)
    return cholesky.solve(factor, x, total)


def factorised(K, members):
    def block(down, across, out):
        out[:] = K[np.ix_(down, across)]

    return cholesky.factorise(block, np.array(members), 1.0, lambda: None)


def assert_factors(factor, K):
    size = len(K)
    R = np.triu(factor.R[:size, :size])
    assert_allclose(R.T @ R, K + factor.kappa, rtol=0, atol=1e-11)
    assert_allclose(R.T @ factor.ones[:size], 1.0, rtol=0, atol=1e-9)
    return R


@pytest.mark.parametrize("seed", range(5))
def test_any_sequence_of_updates_leaves_the_factor_of_the_rows_in_it(seed):
    random = np.random.default_rng(seed)
    K, members = rbf_kernel(random.random((150, 6)), gamma=4.0), list(range(1 + 33 * seed))
    factor, right_side = factorised(K, members), random.normal(size=len(K))
    for _ in range(120):
        size, others = len(members), np.setdiff1d(np.arange(len(K)), members)
        R = assert_factors(factor, K[np.ix_(members, members)])
        if size > 1 and (not len(others) or random.random() < 0.4):
            gone, carried = int(random.integers(size)), np.linalg.solve(R.T, right_side[members])
            drop(factor, size, gone, carried)
            del members[gone]
            R = assert_factors(factor, K[np.ix_(members, members)])
            assert_allclose(R.T @ carried[:-1], right_side[members], atol=1e-9)
        else:
            factor = factor.enlarged(size) if size == len(factor.members) else factor
            append(factor, K[members, row := random.choice(others)], K[row, row])
            members.append(row)


@pytest.mark.parametrize("size", [*range(1, 10), 70])
def test_solving_gives_the_answer_of_the_bordered_system(size):
    random = np.random.default_rng(size)
    K, x = rbf_kernel(random.random((size, 6)), gamma=4.0), random.normal(size=size)
    expected = np.linalg.solve(np.block([[0, np.ones(size)], [np.ones((size, 1)), K]]), [0.7, *x])
    bias = solve(factorised(K, range(size)), x, 0.7)
    assert_allclose([bias, *x], expected, atol=1e-8)


def test_a_duplicate_row_can_enter_and_leave():
    K = rbf_kernel(np.random.default_rng(0).random((5, 3))[[0, 1, 2, 3, 4, 2]], gamma=4.0)
    factor = factorised(K, range(5))
    append(factor, K[5, :5].copy(), 1.0)
    assert 0 < factor.R[5, 5] < 1e-6
    drop(factor, 6, 2, np.zeros(6))
    assert_factors(factor, K[np.ix_([0, 1, 3, 4, 5], [0, 1, 3, 4, 5])])
