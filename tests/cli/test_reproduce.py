from pathlib import Path
from unittest.mock import Mock
from urllib.error import URLError

import pandas as pd
import pytest
from matplotlib.image import imread

from idsvmr.papers import datasets, regression
from tests.support.public_sets import write_lookalikes

REGRESSION = ("reproduce", "regression", "--data", "sets", "--sets", "CPU", "--jobs", 1)


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path):
    monkeypatch.setattr(datasets, "fetch_openml", Mock(side_effect=URLError("no route")))
    write_lookalikes(tmp_path / "sets", "CPU", "Glass", "Heart")


def test_regression_prints_and_writes_the_means_of_its_runs(idsvmr):
    out = idsvmr(*REGRESSION, "--models", "idsvmr", "--shuffles", 2).out
    runs, summary = (pd.read_csv(f"reproduced/regression{end}.csv") for end in ("-runs", ""))
    assert runs.rmse.nunique() == 2
    assert (summary.rmse[0], summary.mae_sd[0]) == pytest.approx((runs.rmse.mean(), runs.mae.std()))
    assert f"IDSVMR  {runs.rmse.mean():.3f} ± {runs.rmse.std():.3f}  0.12 " in out
    assert imread("reproduced/regression.png").std() > 0


def test_an_interrupted_run_is_resumed(idsvmr, monkeypatch):
    command, run = (*REGRESSION, "--models", "idsvmr", "--shuffles", 2, "--json"), regression.run
    first, second = (run(datasets.load("CPU", Path("sets")), "CPU", "idsvmr", k) for k in range(2))
    monkeypatch.setattr(regression, "run", Mock(side_effect=[first, KeyboardInterrupt]))
    idsvmr(*command, code=130)
    monkeypatch.setattr(regression, "run", resumed := Mock(side_effect=run))
    (result,) = idsvmr(*command, "--resume").json["results"]
    assert [call.kwargs["shuffle"] for call in resumed.call_args_list] == [1]
    assert result["rmse"] == pytest.approx((first[0].rmse + second[0].rmse) / 2)


def test_nothing_in_the_output_folder_is_lost(idsvmr):
    for shuffles in (2, 1):
        idsvmr(*REGRESSION, "--models", "idsvmr", "--shuffles", shuffles)
    assert pd.read_csv("reproduced/regression-runs.csv").shuffle.tolist() == [0, 1]
    Path("regression.csv").write_text("x,y\n1,2\n")
    assert "is not a result of this command" in idsvmr(*REGRESSION, "-o", ".", code=1).err
    assert Path("regression.csv").read_text() == "x,y\n1,2\n"


def test_classification_makes_both_tables_and_figures(idsvmr):
    options = ("--data", "sets", "--sets", "glass2-4,heart", "--shuffles", 1, "--jobs", 1, "-o", "new/folder")
    out = idsvmr("reproduce", "classification", *options).out
    summary = pd.read_csv("new/folder/classification.csv")
    assert summary[summary.model == "obsvm"].rows.tolist() == [112, 180, 64, 104, 144, 184]
    accuracy = summary.pivot(index=["table", "rows"], columns="model", values="accuracy")
    assert accuracy.obsvm.tolist() == accuracy.libsvm.tolist()
    assert out.count("MSPDISVM (our stand-in)") == out.count("MSPDISVM") == 6
    assert all(imread(f"new/folder/{name}.png").std() > 0 for name in ("glass", "additions"))


@pytest.mark.parametrize(
    ("options", "code", "cause"),
    [
        ([], 1, "To work offline"),
        (["--data", "sets"], 1, "has no housing.arff"),
        (["--data", "nowhere"], 2, "does not exist"),
        (["--models", "svm"], 1, "--models takes any of famr, bar"),
        (["--shuffles", 0], 2, "--shuffles"),
    ],
)
def test_a_mistake_is_named_before_any_work(idsvmr, options, code, cause):
    assert cause in idsvmr("reproduce", "regression", *options, code=code).err
    assert not Path("reproduced").exists()
