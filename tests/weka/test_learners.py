"""In Weka the learners predict what the table model does on the same rows."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jpype import JClass, JException
from sklearn.svm import SVR, NuSVR

from idsvmr import load, read_table
from idsvmr.baselines import BAR, FAMR
from tests.weka.support import (
    ALL,
    FUNCTIONS,
    LABELS,
    OURS,
    arff,
    assert_predicts_like,
    copy_of,
    cross_validated,
    distributions,
    frame_for,
    instances,
    learner,
    table_model,
    trained,
    workers,
)

ours = pytest.mark.parametrize("name", OURS)


@ours
@pytest.mark.parametrize(
    ("options", "chosen"),
    [
        ("", {}),
        ("-C 2 -gamma 0.7 -window 50", {"C": 2, "gamma": 0.7, "window": 50}),
        ("-kernel poly -degree 2 -coef0 1", {"kernel": "poly", "degree": 2, "coef0": 1}),
        ("-no-scale -gamma scale", {"scale": False, "gamma": "scale"}),
        ("-scale range -C 6 -gamma root", {"scale": "range", "C": 6, "gamma": "root"}),
        ("-scale standard -gamma stepped", {"scale": "standard", "gamma": "stepped"}),
    ],
)
def test_weka_predicts_what_the_command_line_would(name, options, chosen, tmp_path):
    frame, weights = frame_for(name), np.random.default_rng(0).choice([0, 0.5, 1, 3], 120)
    reference = table_model(read_table(arff(tmp_path / "data.arff", frame, weights)), **chosen)
    assert_predicts_like(trained(f"{name} {options}", frame, weights), reference, frame_for(name, seed=1))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("balanced", "balanced"), ("it's, 50%=9, 日本語 = 0.1", {LABELS[2]: 9, LABELS[1]: 0.1}), ("", None)],
)
def test_class_weights(typed, meant):
    frame, unseen, model = frame_for("OBSVM"), frame_for("OBSVM", 400, seed=1), learner("OBSVM -C 0.3")
    model.setClassWeight(typed)
    model.buildClassifier(instances(frame))
    reference = table_model(frame, C=0.3, class_weight=meant)
    assert (reference.predict(unseen) != table_model(frame, C=0.3).predict(unseen)).any() == bool(meant)
    assert_predicts_like(copy_of(model), reference, unseen)
    assert ("Class weights:" in str(model)) == bool(meant)


@pytest.mark.parametrize("name", [*OURS, "BatchSVR"])
def test_every_attribute_is_learned_from(name):
    frame = frame_for(name, 40).sort_values("when")
    frame.insert(0, "id", np.arange(40.0))
    frame.insert(0, "customer", pd.Categorical([f"c{i}" for i in range(40)]))
    model = copy_of(trained(name, frame))
    for column in ("id", "customer", "when"):
        turned = frame.assign(**{column: frame[column].array[::-1]})
        assert not np.allclose(distributions(model, turned), distributions(model, frame))
    assert "Column" not in str(model)
    if name in OURS:
        assert_predicts_like(model, table_model(frame), turned)


@pytest.mark.parametrize("name", ALL)
def test_a_code_for_a_missing_value_is_predicted_on_as_a_blank(name):
    model, unseen = trained(name, frame_for(name)), frame_for(name, 5, seed=1)
    coded, blank = (distributions(model, unseen.assign(heat=value)) for value in (-9999.0, np.nan))
    np.testing.assert_array_equal(coded, blank)


@pytest.mark.parametrize(
    "options",
    ["", "-gamma stepped", "-gamma scale -scale standard", "-gamma auto -scale range", "-kernel poly"],
)
def test_batchsvr_matches_idsvmr(options):
    frame, weights = frame_for("IDSVMR"), np.random.default_rng(0).choice([0, 0.5, 1, 3], 120)
    ours, theirs = (
        distributions(trained(f"{name} {options}", frame, weights), frame) for name in ("IDSVMR", "BatchSVR")
    )
    np.testing.assert_allclose(ours, theirs, atol=5e-3 * np.ptp(frame["y"]))  # LIBSVM stops at its tolerance


def test_dates_are_taken_as_written_in_any_time_zone():
    zones, frame = JClass("java.util.TimeZone"), frame_for("IDSVMR")
    here = zones.getDefault()
    zones.setDefault(zones.getTimeZone("Australia/Sydney"))
    try:
        assert_predicts_like(trained("IDSVMR", frame), table_model(frame), frame)
    finally:
        zones.setDefault(here)


@ours
@pytest.mark.parametrize("first", [0, 100])
def test_updates_equal_a_batch_build(name, first):
    frame = frame_for(name)
    model, data = trained(name, frame[:first]), instances(frame)
    for row in range(first, len(frame)):
        model.distributionForInstance(data.get(row))
        model.updateClassifier(data.get(row))
    np.testing.assert_allclose(
        distributions(model, frame), distributions(trained(name, frame), frame), atol=1e-5
    )


@ours
@settings(max_examples=8, derandomize=True, deadline=None, database=None)
@given(
    steps=st.lists(
        st.tuples(st.sampled_from(["add", "forget", "retune", "copy"]), st.integers(1, 9)),
        min_size=4,
        max_size=8,
    )
)
def test_any_sequence_of_calls_equals_a_fresh_fit(name, steps):
    frame = frame_for(name, 160)
    model, data, held, following, C = trained(name, frame[:80]), instances(frame), list(range(80)), 80, "auto"
    for verb, number in steps:
        if verb == "add":
            for row in range(following, following + number):
                model.updateClassifier(data.get(row))
                held.append(row)
            following += number
        elif verb == "forget":
            model.forget(*held[-number:])
            del held[-number:]
        elif verb == "retune":
            model.retune(C := number / 2)
        else:
            model = copy_of(model)
    assert list(model.ids()) == held
    assert_predicts_like(model, table_model(frame.iloc[held], C=C), frame)


@pytest.mark.parametrize("name", ALL)
def test_a_model_without_rows_gives_wekas_unknown(name):
    frame = frame_for(name)
    model = copy_of(trained(name, frame[:0]))
    assert np.isnan(model.classifyInstance(instances(frame).get(0)))
    assert "no rows" in str(model)


def test_a_distribution_has_every_declared_class_in_order():
    frame = frame_for("OBSVM")
    frame["y"] = frame["y"].cat.set_categories([LABELS[2], "unused", LABELS[0], LABELS[1]])
    model = trained("OBSVM", frame)
    shares = distributions(model, frame)
    assert shares.shape == (120, 4)
    assert not shares[:, 1].any()
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    assert_predicts_like(model, table_model(frame), frame)
    assert distributions(trained("OBSVM", frame[frame["y"] == LABELS[0]]), frame[:1]).tolist() == [
        [0, 0, 1, 0]
    ]


def test_the_likeliest_class_is_the_one_voted_for_even_in_a_tie():
    frame = frame_for("OBSVM", 600)
    frame["y"] = pd.Categorical(np.random.default_rng(0).choice(list("edcba"), 600), list("edcba"))
    reference = table_model(frame[:100])
    votes = np.sort(reference.decision_function(frame).round())
    assert (votes[:, -1] == votes[:, -2]).any()
    assert_predicts_like(trained("OBSVM", frame[:100]), reference, frame)


def test_the_distribution_rises_with_the_decision_value():
    frame = frame_for("OBSVM")
    frame["y"] = pd.Categorical(np.where(frame["y"] == LABELS[0], "no", "yes"), ["yes", "no"])
    unseen = frame_for("OBSVM", seed=1).assign(y=frame["y"])
    order = np.argsort(table_model(frame).decision_function(unseen))
    assert (np.diff(distributions(trained("OBSVM", frame), unseen)[order, 0]) > 0).all()


@ours
def test_sparse_instances_and_a_class_that_is_not_last(name):
    frame = frame_for(name).drop(columns="when")
    data = instances(frame[["y", *frame.columns[:-1]]])
    data.setClassIndex(0)
    for row in range(len(frame)):
        data.set(row, JClass("weka.core.SparseInstance")(data.get(row)))
    model = learner(name)
    model.buildClassifier(data)
    singly = [list(model.distributionForInstance(instance)) for instance in data]
    np.testing.assert_allclose(singly, distributions(trained(name, frame), frame), atol=1e-6)


@pytest.mark.parametrize(
    ("spec", "reference"),
    [
        ("FAMR -rho-a 0.9", FAMR(rho_a=0.9)),
        ("BAR -s-a 0.01", BAR(s_a=0.01)),
        ("BatchSVR -scale range -C 6 -gamma 2", SVR(C=6, epsilon=0.01, gamma=2)),
        ("BatchSVR -scale range -C 6 -gamma 2 -nu 0.3", NuSVR(C=6, nu=0.3, gamma=2)),
    ],
)
def test_baselines_learn_from_scaled_columns(spec, reference):
    X = np.vstack([np.zeros(3), np.ones(3), np.random.default_rng(0).integers(64, size=(80, 3)) / 64])
    y = np.round(X.mean(axis=1) ** 2 * 64) / 64
    frame = pd.DataFrame(8 * X + 2, columns=list("abc")).assign(y=32 * y - 5)
    model, expected = trained(spec, frame), 32 * reference.fit(X, y).predict(X) - 5
    for each in (model, copy_of(model)):
        np.testing.assert_allclose(distributions(each, frame)[:, 0], expected, atol=1e-9)


def test_idsvmr_matches_smoreg():
    frame = frame_for("IDSVMR")[["size in m²", "heat", "y"]].dropna()
    kernel, optimiser = (f"{FUNCTIONS}supportVector.{each}" for each in ("RBFKernel -G 2", "RegSMOImproved"))
    theirs = trained(f'SMOreg -C 6 -K "{kernel}" -I "{optimiser} -L 0.01 -T 1e-7"', frame)
    model = trained("IDSVMR -scale range -C 6 -gamma 2", frame)
    np.testing.assert_allclose(distributions(model, frame), distributions(theirs, frame), atol=0.01)


@ours
def test_cross_validation_inside_wekas_meta_learners(name):
    data, inner = instances(frame_for(name)), f"-W {FUNCTIONS}{name}"
    standardize = "weka.filters.unsupervised.attribute.Standardize"
    guessing = cross_validated(learner("weka.classifiers.rules.ZeroR"), data, 3).errorRate()
    for spec in (
        name,
        f"weka.classifiers.meta.FilteredClassifier -F {standardize} {inner}",
        f'weka.classifiers.meta.CVParameterSelection -P "C 0.001 10 2" -X 2 {inner}',
    ):
        assert cross_validated(learner(spec), data, 3).errorRate() < guessing / 2


@ours
def test_bagging_on_several_threads(name):
    frame = frame_for(name)
    bags = [
        trained(f"weka.classifiers.meta.Bagging -I 8 -num-slots {n} -W {FUNCTIONS}{name}", frame)
        for n in (1, 4)
    ]
    # Weka's threads add up the members' predictions in another order.
    np.testing.assert_allclose(*(distributions(bag, frame[:10]) for bag in bags), rtol=1e-12)
    assert len(workers()) > 1 or JClass("java.lang.Runtime").getRuntime().availableProcessors() == 1


@ours
def test_measures_summary_and_export(name, tmp_path):
    frame = frame_for(name)
    model, reference = trained(name, frame), table_model(frame)
    for each in "SEO":
        assert model.getMeasure(f"measureSizeOf{each}") == (size := (reference.sets_ == each).sum())
        assert f" {size}  {each}  " in str(model)
    before = model.getMeasure("measureMigrations")
    model.retune(7.0)
    assert model.getMeasure("measureMigrations") > before
    assert model.getMeasure("measureWorkerSeconds") > 0
    model.export(JClass("java.io.File")(str(tmp_path / "model.svm")))
    exported = load(tmp_path / "model.svm")
    assert exported.settings.C == model.getC() == model.getMeasure("measureC") == 7
    assert_predicts_like(model, exported, frame)


def test_a_forgotten_row_is_not_in_a_saved_model():
    frame = frame_for("IDSVMR")
    frame.loc[7, "heat"] = marker = 0.123456789
    model, saved = trained("IDSVMR", frame), JClass("java.io.ByteArrayOutputStream")

    def holds_marker():
        JClass("weka.core.SerializationHelper").write(stream := saved(), model)
        return np.float64(marker).tobytes() in bytes(stream.toByteArray())

    assert holds_marker()
    model.forget(7)
    assert not holds_marker()


def test_a_refused_call_changes_nothing():
    frame = frame_for("IDSVMR")
    model, data = trained("IDSVMR", frame[:100]), instances(frame)
    model.updateClassifier(data.get(100))
    data.get(101).setValue(0, np.inf)
    data.get(102).setWeight(-1)
    for call, cause in [
        (lambda: model.updateClassifier(data.get(101)), "size in m² has the value Infinity"),
        (lambda: model.updateClassifier(data.get(102)), "weight"),
        (lambda: model.updateClassifier(instances(frame.iloc[:, 1:]).get(0)), "4 attributes"),
        (lambda: model.forget(3, 500), "500"),
        (lambda: model.retune(-1.0), "C must be"),
        (lambda: trained("IDSVMR -gamma wide", frame), "-gamma takes"),
        (lambda: trained("IDSVMR -epsilon -1", frame[:0]), "epsilon must be"),
        (lambda: trained("OBSVM -class-weight heavy", frame_for("OBSVM")), "-class-weight takes"),
        (lambda: trained("OBSVM -class-weight a=2", frame_for("OBSVM")[:0]), "'a', which is not a label"),
        (lambda: trained("FAMR -rho-a 2", frame), "rho_a must be"),
    ]:
        with pytest.raises(JException, match=cause):
            call()
    assert_predicts_like(model, table_model(frame[:101]), frame)
