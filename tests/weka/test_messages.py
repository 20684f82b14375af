"""Weka's users are never advised to give an option that their learner lacks."""

import re

import numpy as np
import pytest
from jpype import JException

from tests.tables.test_messages import UNTIDY
from tests.weka.support import trained


@pytest.mark.parametrize("name", ["IDSVMR", "FAMR", "BatchSVR"])
def test_a_summarys_notes_give_the_finding_alone(name):
    note = str(trained(name, UNTIDY)).splitlines()[-1]
    assert note == "Column 'x': -9999 is a code for a missing value, so such cells count as blank."


def test_a_flat_model_is_pointed_out():
    assert re.search(
        r"every prediction is the same; try -epsilon 0\.\d+\.$", str(trained("IDSVMR -epsilon 2", UNTIDY))
    )


def test_so_does_an_error():
    frame = UNTIDY.sample(201, replace=True, random_state=0).assign(y=np.arange(201).astype(str))
    with pytest.raises(JException, match=r"has 201 classes, and the limit is 200\.$"):
        trained("OBSVM", frame)


def test_an_option_that_the_learner_has_is_spelt_as_in_weka():
    with pytest.raises(JException, match="IDSVMR: -gamma takes"):
        trained("IDSVMR -gamma wide", UNTIDY)
