"""Kernel values are right from the dense source, and the solver works from any other."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics.pairwise import pairwise_kernels

from idsvmr.base import WorkContext
from idsvmr.kernels import dense, loops
from idsvmr.kernels.definitions import NAMES, Kernel
from idsvmr.kernels.dense import DenseSource
from idsvmr.kernels.source import KernelSource
from idsvmr.model import state
from idsvmr.selection.walk import Walk
from tests.support import certificate, sources
from tests.support.sequences import TASKS, Sequence

SETTINGS = {"gamma": 0.4, "degree": 3, "coef0": 0.5}


def reference(kernel, A, B):
    return pairwise_kernels(A, B, kernel.name, **kernel.settings) if len(A) and len(B) else A @ B.T


class PythonSource(KernelSource):
    """Has no compiled code, like a source of sparse rows or of a user's own function."""

    def block(self, other):
        function = certificate.Kernel(
            self.kernel.name, self.kernel.gamma, self.kernel.degree, self.kernel.coef0
        )
        return function(self.X[self.slots], other.X[other.slots])

    def diagonal(self):
        return np.array([self.part([i]).block(self.part([i])).item() for i in range(len(self.slots))])


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("source", [DenseSource, PythonSource])
@pytest.mark.parametrize(
    ("down", "across", "inputs"), [(0, 9, 2), (1, 700, 3), (700, 2, 5), (600, 900, 7), (90, 60, 70)]
)
def test_every_way_of_asking_gives_scikit_learns_values(name, source, down, across, inputs):
    random, kernel = np.random.default_rng(0), Kernel.named(name, SETTINGS)
    X, slots = random.random((1000, inputs)), random.permutation(1000)
    a, b = source(kernel, X, slots[:down]), source(kernel, X).part(slots[-across:])
    expected = reference(kernel, X[a.slots], X[b.slots])
    assert_allclose(a.matrix(b), expected, rtol=1e-12, atol=1e-13)
    b.fill_symmetric(square := np.empty((across, across)), lambda: None)
    assert_allclose(square, reference(kernel, X[b.slots], X[b.slots]), rtol=1e-12, atol=1e-13)
    assert_allclose(b.diagonal(), square.diagonal(), rtol=1e-12)
    thetas = random.normal(size=(3, down)) * (random.random(down) < 0.9)
    for theta in (thetas, thetas[0].copy()):
        assert_allclose(a.expand(theta, b, WorkContext(threads=2)), theta @ expected, atol=1e-10)


@pytest.mark.parametrize("name", NAMES)
def test_a_kernel_has_the_shortcuts_that_it_claims(name):
    kernel, (A, B) = Kernel.named(name, SETTINGS), np.random.default_rng(0).random((2, 9, 2))
    values = DenseSource(kernel, A).block(DenseSource(kernel, B))
    by_input = reference(kernel, A[:, :1], B[:, :1]) * reference(kernel, A[:, 1:], B[:, 1:])
    along_a_line = reference(kernel, A, np.linspace(B[0], B[1] + 1, kernel.degree + 2))
    assert kernel.definition.separable == np.allclose(values, by_input)
    assert kernel.definition.polynomial == np.allclose(np.diff(along_a_line, kernel.degree + 1), 0)
    assert kernel.definition.linear == np.allclose(values, A @ B.T)


@pytest.fixture
def without_compiled_values(monkeypatch):
    monkeypatch.setattr(state, "DenseSource", PythonSource)
    monkeypatch.setattr(dense, "loops", None)
    monkeypatch.setattr(loops, "fill_directly", None)


@pytest.mark.usefixtures("without_compiled_values")
@pytest.mark.parametrize("source", [sources.smooth, sources.survey])
@pytest.mark.parametrize("kind", TASKS)
def test_the_promise_holds_on_a_source_without_compiled_code(kind, source):
    sequence = Sequence(kind, source, seed=0)
    for _ in range(40):
        sequence.step()
        sequence.check()


def test_traces_leave_one_out_and_sweeps_agree_on_both_kinds_of_source(task, request):
    X, y = task.rows(90)

    def results():
        model = task.model(C=3.0, gamma=2.0).fit(X[:80], y[:80])
        with model.trace() as events:
            model.partial_fit(X[80:], y[80:])
        singles = np.concatenate([model.predict(row[None]) for row in X[:12]])
        swept = Walk.of(model._learner.state, [3.0, 5.0, 9.0]).predict(X)
        return str(events).count("→"), np.concatenate([model.loo_predict(), singles, swept.ravel()])

    migrations, expected = results()
    request.getfixturevalue("without_compiled_values")
    again, found = results()
    assert again == migrations > 0
    assert_array_equal(found, expected) if task.classes else assert_allclose(found, expected, atol=1e-8)
