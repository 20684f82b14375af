"""A setting is declared once, and every front end has it from there."""

import inspect
import re
from dataclasses import FrozenInstanceError

import numpy as np
import pytest

from idsvmr import IncrementalSVC, IncrementalSVR, TableModel
from idsvmr.base.declaring import declarations
from idsvmr.cli import run
from idsvmr.cli.common.flags import flag
from idsvmr.model.settings import Settings
from idsvmr.tables.settings import TableSettings
from idsvmr.weka.header import Header
from idsvmr.weka.model import table_settings
from tests.support.processes import ROOT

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
        header, {"gamma": "0.5", "cache-size": 7.0, "window": 0, "coef0": 0.0, "tune": False}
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
    with pytest.raises(FrozenInstanceError):
        chosen.C = -1
    assert chosen == kind(class_weight={"a": 2.0})
