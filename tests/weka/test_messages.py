"""Weka's users are never advised to give an option that their learner lacks."""

import numpy as np
import pytest
from jpype import JException

from tests.tables.test_messages import UNTIDY
from tests.weka.support import trained


@pytest.mark.parametrize("name", ["IDSVMR", "FAMR", "BatchSVR"])
def test_a_summarys_notes_give_the_finding_alone(name):
    identifier, wild = str(trained(name, UNTIDY)).splitlines()[-2:]
    assert identifier.endswith("with 40 labels, and is stored but not learned from.")
    assert wild.endswith("left out of its range and count as missing.")


def test_so_does_an_error():
    frame = UNTIDY.sample(201, replace=True, random_state=0).assign(y=np.arange(201).astype(str))
    with pytest.raises(JException, match=r"has 201 classes, and the limit is 200\.$"):
        trained("OBSVM", frame)


def test_an_option_that_the_learner_has_is_spelt_as_in_weka():
    with pytest.raises(JException, match="IDSVMR: -gamma takes"):
        trained("IDSVMR -gamma wide", UNTIDY)
