"""With -tune each learner chooses its own settings."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from jpype import JClass

from idsvmr import load
from idsvmr.tables.model import TableModel
from idsvmr.tables.tuning.search import search
from tests.weka.support import (
    ALL,
    OURS,
    arff,
    assert_predicts_like,
    copy_of,
    distributions,
    instances,
    trained,
)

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
        assert model.getMeasure("measureC") == reference.settings.C != TableModel().fit(frame).settings.C
        assert TUNED in str(model)


def rare_class(rows, share, seed=0):
    """One column in three tells of the class, but too little for an accurate model to name a rare one."""
    rng = np.random.default_rng(seed)
    is_rare = np.arange(rows) % round(1 / share) == 0
    frame = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["signal", "b", "c"])
    return frame.assign(
        signal=frame["signal"] + is_rare, y=pd.Categorical.from_codes(1 * is_rare, ["ok", "bad"])
    )


def exported(model, tmp_path):
    model.export(JClass("java.io.File")(str(tmp_path / "exported.svm")))
    return load(tmp_path / "exported.svm")


@pytest.mark.parametrize("name", OURS)
def test_the_choices_are_those_of_the_command_and_are_shown(name, idsvmr, tmp_path):
    noise = np.random.default_rng(1).random(80)
    frame = rare_class(200, 1 / 16) if name == "OBSVM" else wave(name, 80).assign(b=noise)[["b", "x", "y"]]
    facts = idsvmr("tune", arff(tmp_path / "a.arff", frame), "-o", "a.svm", "--jobs", 1, "--json").json
    model = copy_of(trained(f"{name} -tune", frame))
    ours, theirs, summary = exported(model, tmp_path).settings, load("a.svm").settings, str(model)
    assert replace(ours, n_jobs=theirs.n_jobs) == theirs
    for column, weight in theirs.column_weights.items():
        assert re.search(f" {weight:g} +{column}\n", summary)
    if name == "OBSVM":
        assert re.search(r"Class weights: +balanced \(chosen", summary)
        assert f"balanced accuracy {1 - facts['search']['error']:.4g} when tuned on 200 rows" in summary
    else:
        assert theirs.column_weights["x"] > theirs.column_weights["b"]
        assert f"RMSE {facts['search']['error']:.4g} when tuned on 80 rows" in summary


def test_a_later_search_starts_from_the_options(tmp_path):
    first = rare_class(200, 1 / 16)
    model, frame = trained("OBSVM -tune", first), pd.concat([first, rare_class(200, 1 / 2, seed=1)])
    assert exported(model, tmp_path).settings.class_weight == "balanced"
    model = copy_of(model)
    for row in instances(frame[200:]):
        model.updateClassifier(row)
    assert exported(model, tmp_path).settings == exported(trained("OBSVM -tune", frame), tmp_path).settings
    assert "Class weights" not in str(model)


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
    "spec",
    ["FAMR -rho-a 0 -rho-b 0", "BAR -s-a 1 -s-b 0.01", "BatchSVR -gamma 1", "BatchSVR -nu 0.5 -gamma 1"],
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


DEGENERATE = {
    "one target": lambda frame: frame.assign(y=frame["y"].iloc[[0] * len(frame)].array),
    "copies of one row": lambda frame: frame.iloc[[0] * 12],
    "copies of two rows": lambda frame: frame.iloc[[0, 1] * 3],
    "constant inputs": lambda frame: frame.assign(x=1.0, z=2.0)[["x", "z", "y"]],
    "blank inputs": lambda frame: frame.assign(x=np.nan, z=np.nan)[["x", "z", "y"]],
    "no inputs": lambda frame: frame[["y"]],
    "one target that is known": lambda frame: frame.assign(y=frame["y"].where(frame.index == 3)),
    "three dated rows": lambda frame: frame[:3].assign(x=pd.date_range("2024-01-01", periods=3)),
    "one date": lambda frame: frame.assign(x=pd.Timestamp("2024-01-01")),
}


@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize("case", DEGENERATE)
def test_tuning_copes_with_degenerate_rows(name, case):
    frame = DEGENERATE[case](wave(name, 12))
    assert np.isfinite(distributions(copy_of(trained(f"{name} -tune", frame)), frame)).all()


def test_a_target_that_is_a_code_is_no_row_to_tune_on():
    frame = pd.DataFrame({"x": [1.0, 2.0], "y": [3.0, -9999.0]})
    assert distributions(trained("IDSVMR -tune", frame), frame).ravel() == pytest.approx([3, 3], abs=0.02)


def test_tuning_copes_with_a_class_that_has_no_weight():
    frame = wave("OBSVM", 12)
    for rows in (frame, frame[frame["y"] == "True"]):
        assert np.isfinite(distributions(trained("OBSVM -tune -class-weight True=0", rows), frame)).all()
