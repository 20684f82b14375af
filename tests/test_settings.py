"""A setting is declared once, and every front end has it from there."""

import inspect
import re
from dataclasses import FrozenInstanceError
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose

from idsvmr import IncrementalSVC, IncrementalSVR, TableModel, load
from idsvmr.base import declarations
from idsvmr.cli import run
from idsvmr.cli.common.flags import flag
from idsvmr.settings import Settings
from idsvmr.tables.settings import TableSettings
from idsvmr.weka.header import Header
from idsvmr.weka.model import table_settings
from tests.support.processes import ROOT
from tests.support.twin import values

DECLARED = declarations(Settings)


@pytest.mark.parametrize("estimator", [IncrementalSVR, IncrementalSVC])
def test_an_estimator_takes_and_describes_the_settings_of_its_task(estimator):
    own, parameters = Settings(estimator._task).parameters, inspect.signature(estimator).parameters
    assert {name: parameters[name].default for name in own} == own
    assert parameters.keys() - own.keys() <= {"decision_function_shape"}
    for name in own:
        assert DECLARED[name].help in " ".join(estimator.__doc__.split())


@pytest.mark.parametrize("name", DECLARED)
@pytest.mark.parametrize("value", ["nonsense", True, np.nan, [1], np.ones(2)], ids=repr)
def test_a_bad_value_is_refused_alike_by_estimators_and_tables(name, value):
    estimator = IncrementalSVR if name in Settings().parameters else IncrementalSVC
    with pytest.raises(ValueError, match=f"^{name} must be"):
        estimator(**{name: value}).fit([[0.0], [1.0]], [0, 1])
    with pytest.raises(ValueError, match=f"^{name} must be"):
        TableModel(**{name: value})


def test_the_command_line_offers_them_with_their_help(capsys):
    assert run(["fit", "--help"]) == 0
    shown = "".join(capsys.readouterr().out.split())
    for name in DECLARED.keys() - {"cache_size"}:
        assert flag(name) in shown
        assert "".join(DECLARED[name].help.split()) in shown


def test_the_weka_worker_takes_them_as_java_sends_them():
    header = Header([{"name": "y", "kind": "numeric", "labels": []}], target=0)
    found = table_settings(
        header,
        {"gamma": "0.5", "cache-size": 7.0, "window": 0, "coef0": 0.0, "scale": "robust", "tune": False},
    )
    assert found == TableSettings(target="y", task="regression", gamma=0.5, cache_size=7.0)


def test_the_manual_lists_them():
    reference = (ROOT / "docs/library.md").read_text("utf-8").partition("## Reference")[2]
    assert set(DECLARED) <= set(re.findall(r"`(\w+)`", reference))


@pytest.mark.parametrize("kind", [Settings, TableSettings])
def test_checked_settings_never_change(kind):
    weights = {"a": 2.0}
    chosen = kind(class_weight=weights)
    weights["a"] = -1
    for name in ("C", "c"):
        with pytest.raises(FrozenInstanceError):
            setattr(chosen, name, -1)
    assert chosen == kind(class_weight={"a": 2.0})


def test_numbers_of_any_type_serve_and_are_saved(task, tmp_path):
    given = {
        "C": Fraction(1, 2),
        "gamma": np.longdouble(2),
        "window": np.uint64(20),
        "cache_size": np.int16(500),
    }
    (X, y), plain = task.rows(30), {"C": 0.5, "gamma": 2.0, "window": 20}
    task.model(**given).fit(X[:25], y[:25]).partial_fit(X[25:], y[25:]).save(tmp_path / "model")
    assert_allclose(values(load(tmp_path / "model"), X), values(task.model(**plain).fit(X, y), X), atol=1e-8)
