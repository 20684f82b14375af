"""Getting the public sets. OpenML is played by a stand-in, so no host is contacted."""

from http.client import IncompleteRead
from unittest.mock import Mock
from urllib.error import URLError

import numpy as np
import pytest
from sklearn.datasets import fetch_openml
from sklearn.utils import Bunch

from idsvmr.papers import datasets
from tests.support.public_sets import lookalike, write_lookalikes


@pytest.fixture(autouse=True)
def openml(monkeypatch):
    monkeypatch.setattr(datasets, "fetch_openml", fetch := Mock())
    return fetch


def as_fetched(frame):
    return Bunch(data=frame.iloc[:, :-1], target=frame.iloc[:, -1])


def test_a_folder_and_openml_give_the_same_scaled_rows(tmp_path, openml):
    frame = lookalike("CPU")
    from_folder = datasets.load("CPU", write_lookalikes(tmp_path, "CPU"))
    openml.assert_not_called()
    openml.return_value = as_fetched(frame)
    for X, y in (from_folder, datasets.load("CPU")):
        np.testing.assert_allclose(
            np.c_[X, y], (frame - frame.min()) / (frame.max() - frame.min()), atol=1e-12
        )


def test_columns_are_filtered_as_the_paper_says(openml):
    frame = lookalike("CC")
    frame["x0"] = frame.x0.round().astype(int).astype(str).astype("category")  # as OpenML has some
    frame.insert(0, "communityname", "Lakewood")
    frame.insert(0, "fold", 1)
    frame.insert(9, "PolicCars", [np.nan, *range(1993)])
    openml.return_value = as_fetched(frame)
    X, _ = datasets.load("CC")
    assert X.shape == (1994, 99)
    np.testing.assert_allclose(X[:, 0], frame.x0.astype(float) / 50)


@pytest.mark.parametrize("failure", [URLError("no route"), TimeoutError(), IncompleteRead(b"")])
def test_being_offline_is_explained(openml, failure):
    openml.side_effect = failure
    with pytest.raises(ValueError, match=r"could not get 'boston' from OpenML.*housing\.arff.*`folder`"):
        datasets.load("BH")


def test_a_set_that_is_not_the_papers_is_refused(tmp_path, openml):
    openml.return_value = as_fetched(lookalike("WBC")[:-4])
    with pytest.raises(ValueError, match=r"should have 194 rows and 32 inputs.*has 190 and 32"):
        datasets.load("WBC")
    with pytest.raises(ValueError, match=r"has no wpbc\.arff"):
        datasets.load("WBC", tmp_path)


@pytest.mark.filterwarnings("ignore:A network error")
def test_scikit_learn_accepts_the_request_and_goes_as_far_as_connecting(monkeypatch, tmp_path):
    monkeypatch.setattr(datasets, "fetch_openml", fetch_openml)
    monkeypatch.setattr("sklearn.datasets._openml.urlopen", Mock(side_effect=URLError("no route")))
    monkeypatch.setenv("SCIKIT_LEARN_DATA", str(tmp_path))
    with pytest.raises(ValueError, match=r"could not get .* no route"):
        datasets.load("CPU")
