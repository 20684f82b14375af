"""With -tune each learner chooses its own settings."""

import re

import numpy as np
import pandas as pd
import pytest

from idsvmr.tables.model import TableModel
from idsvmr.tables.tuning.search import search
from tests.weka.support import ALL, OURS, assert_predicts_like, copy_of, distributions, instances, trained

TUNED = "tuned by cross-validation"


def wave(name, rows, seed=0):
    """Too wiggly for the default settings."""
    rng = np.random.default_rng(seed)
    x = rng.random(rows)
    y = np.sin(18 * x) + rng.normal(0, 0.05, rows)
    return pd.DataFrame({"x": x, "y": pd.Categorical(y > 0).rename_categories(str) if name == "OBSVM" else y})


def tuned_on(frame):
    model = TableModel().fit(frame)
    return model.retune(**search(model.rows, model.settings).chosen)


@pytest.mark.parametrize("name", OURS)
def test_ours_choose_as_idsvmr_tune_does_however_the_rows_arrive(name):
    frame = wave(name, 40)
    built, updated, reference = (
        trained(f"{name} -tune", frame),
        trained(f"{name} -tune", frame[:0]),
        tuned_on(frame),
    )
    for row in instances(frame):
        updated.updateClassifier(row)
    for model in (built, copy_of(updated)):
        assert_predicts_like(model, reference, wave(name, 50, seed=1))
        assert model.getMeasure("measureC") == reference.settings.C != TableModel().settings.C
        assert TUNED in str(model)


def test_a_stream_is_tuned_again_once_its_rows_have_doubled():
    frame = wave("OBSVM", 24)
    model, data = copy_of(trained("OBSVM -tune", frame[:12])), instances(frame)
    gammas = []
    for row in range(12, 24):
        model.updateClassifier(data.get(row))
        gammas.append(model.getMeasure("measureGamma"))
    first, second = (tuned_on(frame[:rows]).settings.gamma for rows in (12, 24))
    assert first != second
    assert gammas == [first] * 11 + [second]


@pytest.mark.parametrize(
    "spec", ["FAMR -rho-a 0 -rho-b 0", "BAR -s-a 1 -s-b 0.01", "BatchSVR", "BatchSVR -nu 0.5"]
)
def test_tuning_rescues_a_baseline_from_poor_settings(spec):
    frame, unseen = wave(spec, 60), wave(spec, 200, seed=1)
    plain, tuned = trained(spec, frame), trained(f"{spec} -tune", frame)
    before, after = (
        np.abs(distributions(each, unseen)[:, 0] - unseen["y"]).mean() for each in (plain, tuned)
    )
    assert after < before / 2
    assert re.search(f"Settings: .*{TUNED}", str(tuned))
    np.testing.assert_array_equal(distributions(copy_of(tuned), unseen), distributions(tuned, unseen))


@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize("rows", [1, 2])
def test_tuning_copes_with_hardly_any_rows(name, rows):
    frame = wave(name, 3)
    model = trained(f"{name} -tune", frame[:rows])
    assert np.isfinite(distributions(model, frame)).all()
    assert (TUNED in str(model)) == (rows > 1)
