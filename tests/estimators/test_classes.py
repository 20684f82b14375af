"""Classes appear, vanish and arrive one at a time."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.svm import SVC

from idsvmr import IncrementalSVC
from tests.support.tasks import Task
from tests.support.twin import Twin, fingerprint, refused

X, y = Task("four_classes", 4).rows(80)


@pytest.mark.parametrize("class_weight", [None, "balanced", {"bee": 5.0, "dragonfly": 0.2}], ids=str)
def test_classes_arrive_and_leave_one_at_a_time(class_weight):
    twin = Twin(IncrementalSVC(C=5.0, class_weight=class_weight))
    for label in ["cricket", "ant", "dragonfly", "bee"]:
        twin.partial_fit(X[y == label], y[y == label]).check(X)
    for label in ["ant", "dragonfly", "bee"]:
        twin.forget(twin.ids[twin.rows.y == label]).check(X)
        assert label not in twin.model.classes_
    twin.partial_fit(X, y).check()


def test_one_class_is_predicted_and_has_no_decision_function():
    model = IncrementalSVC().partial_fit(X[:5], ["bee"] * 5)
    assert_array_equal(model.predict(X[:3]), ["bee"] * 3)
    assert_array_equal(model.sets_, ["O"] * 5)
    with pytest.raises(ValueError, match="class"):
        model.decision_function(X)


def test_a_corrected_label_may_found_or_end_a_class():
    twin = Twin(IncrementalSVC()).fit(X, y)
    twin.amend([5], ["a label longer than the others"]).check()
    assert len(twin.model.classes_) == 5
    twin.amend([5], ["ant"]).check()
    assert len(twin.model.classes_) == 4


def test_a_class_slides_out_of_a_window():
    order, twin = np.argsort(y, kind="stable"), Twin(IncrementalSVC(window=15))
    for i in order:
        twin.partial_fit(X[[i]], y[[i]]).check()
    assert "ant" not in twin.model.classes_


def test_declared_classes_are_accepted_and_not_needed():
    model = IncrementalSVC().partial_fit(X[:2], ["ant", "bee"], classes=["ant", "bee", "cricket"])
    assert model.classes_.tolist() == ["ant", "bee"]


@pytest.mark.parametrize(
    "labels", [[False, True], [-3, 10**12], [1.0, 2.0], ["", "ναι"], ["1", "1.0"]], ids=str
)
@pytest.mark.parametrize("container", [list, np.array, pd.Series])
def test_labels_come_back_as_they_were_given(labels, container):
    model = IncrementalSVC().fit([[0.0]], container(labels[:1])).partial_fit([[1.0]], container(labels[1:]))
    assert repr(model.predict([[0.0], [1.0]]).tolist()) == repr(labels)


@pytest.mark.parametrize(("held", "new"), [(["a", "b"], 1), ([1, 2], "1"), ([1, 2], 0.5), (["a", "b"], None)])
def test_a_label_of_another_kind_is_refused(held, new):
    model = IncrementalSVC().fit([[0.0], [1.0]], held)
    with refused(model, match=r"(?i)label"):
        model.partial_fit([[2.0]], [new])
    with refused(model, match=r"(?i)label"):
        model.amend([0], [new])


@pytest.mark.parametrize("labels", [["a", "b"], ["b", "a"]])
def test_a_point_on_the_boundary_goes_to_the_first_class(labels):
    model = IncrementalSVC(C=100.0).fit([[0.1], [0.7]], labels)
    assert model.predict([[0.4]]).tolist() == ["a"]


def test_a_tied_vote_goes_to_the_first_class():
    points = np.random.default_rng(0).random((3000, 2))
    model = IncrementalSVC(kernel="linear", C=100.0, decision_function_shape="ovo")
    model.fit([[0, 0], [0.9, 0.1], [1, 0.3], [0.6, 1], [0.4, 1], [0, 0.2]], list("aabbcc"))
    ab, ac, bc = np.sign(model.decision_function(points)).T
    cyclic = (ab == bc) & (ab != ac)
    assert cyclic.any()
    assert set(model.predict(points[cyclic])) == {"a"}


@pytest.mark.parametrize("named", ["", "a", "B", "aB", "ab", "abB", "BC"])
@pytest.mark.parametrize("weights", [None, [1, 1, 1, 0]], ids=str)
def test_fit_refuses_the_class_weights_that_scikit_learn_does(named, weights):
    rows, class_weight = (X[:4], list("aabb"), weights), dict.fromkeys(named, 9)
    model = IncrementalSVC(class_weight=class_weight).partial_fit(*rows[:2]).forget([0, 1])
    try:
        SVC(class_weight=class_weight).fit(*rows)
    except ValueError:
        with refused(model, match=r"names 'B'.*'b'"):
            model.fit(*rows)
    else:
        model.fit(*rows)


def test_a_third_argument_that_could_be_classes_or_weights_is_refused():
    model = IncrementalSVC().fit(X[:2], [0, 1])
    with refused(model, match="classes or weights"):
        model.partial_fit(X[2:4], [0, 1], [0, 1])
    with refused(model, TypeError):
        model.partial_fit(X[2:4], [0, 1], [0, 1], classes=[0, 1], sample_weight=[1, 1])


@pytest.mark.parametrize(
    ("labels", "unnamed", "named", "weights"),
    [
        ([0, 1, 1], ([0, 1],), {}, None),
        (["a", "b"], (["a", "b"],), {}, None),
        ([0, 1], (None,), {}, None),
        ([0, 1], ([0, 1], [1, 0.1]), {}, [1, 0.1]),
        ([0, 1], ([0, 1],), {"sample_weight": [1, 0.1]}, [1, 0.1]),
        ([0, 1], ([1, 0.1],), {"classes": [0, 1]}, [1, 0.1]),
    ],
)
def test_a_third_argument_that_is_clear_is_accepted(labels, unnamed, named, weights):
    rows = X[: len(labels)], labels
    found = IncrementalSVC().partial_fit(*rows, *unnamed, **named)
    assert fingerprint(found) == fingerprint(IncrementalSVC().fit(*rows, weights))


def test_unnamed_weights_count_with_a_warning():
    with pytest.warns(UserWarning, match="sample_weight="):
        found = IncrementalSVC().partial_fit(X[:2], [0, 1], [1, 0.1])
    assert fingerprint(found) == fingerprint(IncrementalSVC().fit(X[:2], [0, 1], [1, 0.1]))


@pytest.mark.parametrize("wrapper", [OneVsRestClassifier, OneVsOneClassifier])
@pytest.mark.parametrize("unseen", range(4))
def test_a_wrapper_predicts_while_a_class_is_yet_to_come(wrapper, unseen):
    codes, points = np.unique(y, return_inverse=True)[1], np.random.default_rng(0).normal(size=(300, 3))
    seen, svm = codes != unseen, IncrementalSVC(gamma=2.0, C=10.0)
    model = wrapper(svm).partial_fit(X[seen], codes[seen], classes=range(4))
    assert_array_equal(model.predict(points), wrapper(svm).fit(X[seen], codes[seen]).predict(points))
    model.partial_fit(X[~seen], codes[~seen])
    assert_array_equal(model.predict(points), wrapper(svm).fit(X, codes).predict(points))


@pytest.mark.parametrize("classes", [["ant", "bee"], ["bee", "cricket"], ["ant", "bee", "cricket"]])
def test_wrappers_predict_from_a_first_row(classes):
    model = OneVsRestClassifier(IncrementalSVC()).partial_fit(X[:1], ["bee"], classes=classes)
    assert set(model.predict(X)) == {"bee"}
    model = MultiOutputClassifier(IncrementalSVC()).partial_fit(X[:1], [["bee"] * 2], [classes] * 2)
    assert set(model.predict(X).flat) == {"bee"}


def test_fit_drops_the_declared_classes():
    model = IncrementalSVC().partial_fit(X[:1], [1], classes=[1, 0])
    assert (model.decision_function(X) > 1).all()
    with pytest.raises(ValueError, match="one class"):
        model.fit(X[:1], [1]).decision_function(X)
