"""The arithmetic that stands in for the C library's, beside that library and exact fractions."""

import math
from fractions import Fraction

import numba
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from idsvmr.base import vectors


@numba.njit
def powers_of_two(exponents):
    out = np.empty_like(exponents)
    for i in range(len(out)):
        out[i] = vectors.exp2(exponents[i])
    return out


@numba.njit
def rank_and_back(value):
    return vectors.rank(value), vectors.unrank(vectors.rank(value))


@numba.njit
def sums(values):
    return vectors.compensated_sum(values), vectors.long_dot(values, np.ones(len(values)))


def test_exp2_is_right_to_the_last_two_bits():
    random = np.random.default_rng(0)
    halves = -np.arange(299) - 0.5  # where the series is farthest from its centre
    exponents = np.concatenate([-299 * random.random(50_000), -np.logspace(-20, 0, 999), halves, [1e-12]])
    expected = np.array([math.exp2(each) for each in exponents])
    assert (np.abs(powers_of_two(exponents) - expected) <= 3 * np.spacing(expected)).all()


def test_exp2_is_exact_at_whole_numbers_and_0_far_below():
    assert powers_of_two(-np.arange(300.0)).tolist() == [2.0**-n for n in range(300)]
    assert not powers_of_two(np.array([-300.0, -1100.0, -1e18, -1e300, -np.inf])).any()


@settings(derandomize=True, deadline=None)
@given(st.floats(allow_nan=False), st.floats(allow_nan=False))
def test_ranks_order_as_their_values_do(a, b):
    (rank_a, back), (rank_b, _) = rank_and_back(a), rank_and_back(b)
    assert back == a
    assert a == b or (rank_a < rank_b) == (a < b)


def test_long_sums_keep_their_digits_when_they_cancel():
    half = np.random.default_rng(0).random(100_000)
    values = np.concatenate([half, -half[::-1] * (1 + 1e-12)])
    exact, (compensated, blocked) = float(sum(map(Fraction, values.tolist()))), sums(values)
    assert abs(compensated - exact) < 1e-18
    assert abs(blocked - exact) < 3e-12 < abs(np.cumsum(values)[-1] - exact)
