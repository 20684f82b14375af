"""From Python, an error or a note names keywords, and they work."""

import numpy as np
import pandas as pd
import pytest

from idsvmr import TableModel
from idsvmr.io.table import TableError

X = np.linspace(0, 1, 40)
UNTIDY = pd.DataFrame({"name": [f"n{i}" for i in range(40)], "x": [*X[:-1], -9999], "y": X})


def test_an_errors_advice_can_be_followed():
    with pytest.raises(TableError, match=r"with `target`, or pass task='classification'$") as refusal:
        TableModel(target="name").fit(UNTIDY)
    advised = dict([part for part in refusal.value.message.parts if not isinstance(part, str)][-1:])
    assert len(TableModel(target="name", **advised).fit(UNTIDY).classes_) == 40


def test_the_notes_go_once_their_keywords_are_given():
    identifier, code = TableModel().fit(UNTIDY).notes_
    assert identifier.endswith("; input='name' overrides this.")
    assert code.endswith("; `ranges` overrides this.")
    assert TableModel(input="name", ranges={"x": (0, 1)}).fit(UNTIDY).notes_ == []
