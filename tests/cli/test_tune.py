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
    fresh = TableModel(key="order", keep="customer", **best).fit(sales)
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
        "auto",
        "--epsilon",
        0.01,
        "--plot",
        "c.svg",
    )
    advice = idsvmr(*command, "-C", "0.01,0.001").out.splitlines()[-1]
    assert "The best C lies on the grid's edge: 0.01 is the highest tried" in advice
    assert idsvmr(*command, *advice.split()[-2:], "--json").json["C"] == 0.1


@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
def test_classes(idsvmr, sales, kernel):
    options = ("--target", "region", "--ignore", "day", "--kernel", kernel)
    result = idsvmr("tune", "a.csv", "-o", "m.svm", *QUICK, *options)
    assert "of labels were wrong" in result.out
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
