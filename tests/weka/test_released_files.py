"""Models that Weka saved in format 1 open, answer as they did then, and go on learning.

The files in format-1 here hold no blanks, unlike those in tests/format-1. Never write them again.
"""

import json
from pathlib import Path

import pandas as pd
import pytest
from jpype import JClass
from numpy.testing import assert_allclose

from tests.support.released import FORMAT_1
from tests.weka.support import (
    OURS,
    assert_predicts_like,
    copy_of,
    distributions,
    frame_for,
    instances,
    learner,
    table_model,
    trained,
)

COMPLETE = Path(__file__).with_name("format-1")  # these models hold no missing cell
EXPECTED = json.loads((COMPLETE / "expected.json").read_text("utf-8"))
FORMER = {"scale": "range", "C": 6, "gamma": "root"}


def saved(folder, name):
    return JClass("weka.core.SerializationHelper").read(str(folder / f"{name}.model"))


@pytest.mark.parametrize("name", EXPECTED)
def test_a_saved_learner_predicts_as_it_did(name):
    """Of these rows it learned 30. That release took the customer for an identifier, and set it aside."""
    frame = frame_for(name, 70).dropna()[:40]
    frame.insert(0, "customer", pd.Categorical([f"c{i % 25}" for i in range(40)]))
    model, data = saved(COMPLETE, name), instances(frame)
    for each in (model, copy_of(model)):
        assert_allclose(distributions(each, frame)[30:33], EXPECTED[name]["saved"], rtol=1e-9)
        assert "Settings:" in str(each)
    if "updated" in EXPECTED[name]:
        for row in range(30, 40):
            model.updateClassifier(data.get(row))
        for each in (model, copy_of(model)):
            assert_allclose(distributions(each, frame)[30:33], EXPECTED[name]["updated"], rtol=1e-6)


@pytest.mark.parametrize("name", OURS)
def test_one_with_missing_cells_keeps_its_settings(name):
    """Its blanks are now filled in differently, so it is compared with a fresh fit."""
    frame, model = frame_for(name, 40), saved(FORMAT_1, name)  # of which it learned 30 rows
    assert_predicts_like(model, table_model(frame[:30], **FORMER), frame)
    for row in instances(frame[30:]):
        model.updateClassifier(row)
    edited, rebuilt = learner(name), copy_of(model)
    edited.setOptions(model.getOptions())
    for each in (edited, rebuilt):
        each.buildClassifier(instances(frame))
    for each in (model, copy_of(model), edited, rebuilt):
        assert_predicts_like(each, table_model(frame, **FORMER), frame)
        assert_allclose(distributions(each, frame), distributions(model, frame), atol=1e-5)


def test_so_does_a_baseline():
    frame = frame_for("FAMR", 40)
    assert_allclose(
        *(distributions(it, frame) for it in (saved(FORMAT_1, "FAMR"), trained("FAMR", frame[:30])))
    )
