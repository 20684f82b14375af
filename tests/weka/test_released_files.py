"""Models that Weka saved in format 1 open, answer as they did then, and go on learning."""

import pytest
from jpype import JClass
from numpy.testing import assert_allclose

from idsvmr import TableModel
from tests.support.released import EXPECTED, FORMAT_1
from tests.weka.support import OURS, assert_predicts_like, distributions, frame_for, instances


@pytest.mark.parametrize("name", [*OURS, "FAMR"])
def test_a_saved_learner(name):
    frame = frame_for(name, 40)  # of which it learned 30 rows
    model = JClass("weka.core.SerializationHelper").read(str(FORMAT_1 / f"{name}.model"))
    assert_allclose(distributions(model, frame[30:33]), EXPECTED[name], rtol=1e-9)
    if name in OURS:
        for row in instances(frame[30:]):
            model.updateClassifier(row)
        assert_predicts_like(model, TableModel().fit(frame), frame)
