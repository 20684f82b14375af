"""Table models saved in format 1 open whole, answer as they did then, and go on learning."""

import shutil
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

from idsvmr import TableModel, load, read_table
from tests.support.processes import ROOT
from tests.support.released import EXPECTED, FORMAT_1

TUTORIAL = ROOT / "docs" / "tutorial"


def test_a_table_model(idsvmr):
    path = shutil.copy(FORMAT_1 / "table.idsvmr", "table.svm")
    model, roles = load(path), {"key": "order", "keep": "customer", "ignore": "date"}
    settings = {
        "ranges": {"km": (0, 40)},
        "C": 20.0,
        "window": 200,
        "n_jobs": -1,
        "scale": "range",
        "gamma": "root",
    }
    assert model.settings == TableModel(target="minutes", task="regression", **roles, **settings).settings
    assert model.ids_.tolist() == EXPECTED["table"]["ids"]
    assert_allclose(model.predict(read_table(TUTORIAL / "march.csv")), EXPECTED["table"]["march"], rtol=1e-9)
    assert idsvmr("add", path, TUTORIAL / "february.csv", "--json").json["added"][0] == 60
    idsvmr("verify", path)


def test_a_series_model(idsvmr):
    header, *days = (TUTORIAL / "daily.csv").read_text("utf-8").splitlines(keepends=True)
    Path("later.csv").write_text("".join([header, *days[100:]]), "utf-8")
    path = shutil.copy(FORMAT_1 / "lags.idsvmr", "lags.svm")
    found = idsvmr("stream", "later.csv", "--lags", 7, "--model", path, "--json").json
    assert found == pytest.approx(EXPECTED["lags"], rel=1e-7)
    idsvmr("verify", path)


def test_a_model_with_blanks_far_values_and_too_many_labels_is_solved_again(idsvmr):
    path = shutil.copy(FORMAT_1 / "untidy.idsvmr", "untidy.svm")
    model = load(path)
    held = model.to_frame()
    assert (model.ids_.tolist(), held.price.max(), held["size"].isna().sum()) == ([*range(5, 420)], 5000, 10)
    fresh = TableModel(scale="range", C=6, gamma="root", ignore="store").fit(held)
    assert_allclose(model.predict(held), fresh.predict(held), atol=1e-4)
    idsvmr("forget", path, "--where", "store=s7")
    idsvmr("verify", path)
