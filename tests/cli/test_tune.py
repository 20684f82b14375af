from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread

from idsvmr import TableModel, load

QUICK = ("--key", "order", "--keep", "customer", "--folds", 3, "--jobs", 1)


def test_the_saved_model_is_a_fit_of_all_rows_with_the_best_settings(idsvmr, sales):
    facts = idsvmr("tune", "all.csv", "-o", "m.svm", *QUICK, "--sample", 60, "--json").json
    search = facts["search"]
    best = min(search["tried"], key=lambda each: each["error"])
    assert search["error"] == best.pop("error") < 15 < 100 < search["baseline"]  # the noise is 9
    assert (search["rows"], facts["rows"]) == (60, 120)
    del best["rounds"]
    fresh = TableModel(key="order", keep="customer", column_weights=facts["column_weights"], **best).fit(
        sales
    )
    np.testing.assert_allclose(load("m.svm").predict(sales), fresh.predict(sales), atol=1e-4)
    assert imread("m.tuning.png").std() > 0


def test_a_best_value_on_the_edge_comes_with_an_option_that_looks_beyond(idsvmr, sales):
    command = (
        "tune",
        "a.csv",
        "-o",
        "m.svm",
        *QUICK,
        "--gamma",
        "typical",
        "--epsilon",
        0.01,
        "--plot",
        "c.svg",
    )
    advice = idsvmr(*command, "-C", "0.1,0.01").out.splitlines()[-1]
    assert "The best C lies on the grid's edge: 0.1 is the highest tried" in advice
    assert idsvmr(*command, *advice.split()[-2:], "--json").json["C"] == 1


@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
def test_classes(idsvmr, sales, kernel):
    options = ("--target", "region", "--ignore", "day", "--kernel", kernel)
    result = idsvmr("tune", "a.csv", "-o", "m.svm", *QUICK, *options)
    assert "The accuracy was" in result.out
    assert np.mean((load("m.svm").predict(sales) == "west") == (sales.region == "west")) > 0.95


def test_inputs_that_say_nothing_are_pointed_out(idsvmr):
    pd.DataFrame({"x": 1.0, "y": ["a"] * 9 + ["b"] * 3}).to_csv("flat.csv", index=False)
    assert "better than ignoring the inputs" in idsvmr("tune", "flat.csv", "-o", "m.svm", "--jobs", 1).out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-C", "1;10"], "-C takes numbers with commas"),
        (["--gamma", "1,nan"], "gamma must be"),
        (["--kernel", "rfb"], "kernel must be 'rbf', 'linear' or 'poly'"),
        (["--kernel", "linear", "--gamma", "1"], "gamma cannot be tuned"),
        (["--score", "auc"], "--score takes rmse, mae or r2, not 'auc'"),
        (["--plot", "curves.doc"], "must end in .png"),
        (["--plot", "notes.png"], "is not a figure"),
        (["-o", "b.csv"], "is not a model"),
        (["-o", "m.png", "--plot", "m.png"], "different names"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(idsvmr, sales, options, cause):
    Path("notes.png").write_text("not a picture")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert cause in idsvmr("tune", "a.csv", "-o", "m.svm", *QUICK, *options, code=1).err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_model_is_tuned_again_from_the_rows_that_it_holds(idsvmr, sales):
    idsvmr("fit", "all.csv", "-o", "m.svm", *QUICK[:4])
    idsvmr("forget", "m.svm", "--ids", "0-39")
    sales[40:].to_csv("rest.csv", index=False)
    before = Path("m.svm").read_bytes()
    fresh = idsvmr("tune", "rest.csv", "-o", "fresh.svm", *QUICK, "--json").json
    idsvmr("tune", "m.svm", "-o", "copy.svm", *QUICK[4:])
    assert Path("m.svm").read_bytes() == before
    assert "--target cannot be changed" in idsvmr("tune", "m.svm", "--target", "visits", code=1).err
    assert "column weights  visits" in idsvmr("tune", "m.svm", *QUICK[4:]).out
    for model in map(load, ("m.svm", "copy.svm")):
        assert (model.ids_[0], model.settings.column_weights) == (40, fresh["column_weights"])
        np.testing.assert_allclose(model.predict(sales), load("fresh.svm").predict(sales), atol=1e-4)
    idsvmr("verify", "m.svm")
    assert idsvmr("tune", "m.svm", *QUICK[4:], "--equal-columns", "--json").json["column_weights"] == {}
