import os
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.metrics import accuracy_score, mean_absolute_error, r2_score, root_mean_squared_error

from idsvmr import IncrementalSVR, TableModel, load, storage

ROLES = ("--keep", "customer", "--ignore", "order")


def assert_predicts_as_a_fit_on(idsvmr, frame, *settings):
    frame.to_csv("held.csv", index=False)
    idsvmr("fit", "held.csv", "-o", "fresh", *settings)
    ours, fresh = (idsvmr("predict", name, "all.csv").frame.prediction for name in ("m", "fresh"))
    np.testing.assert_allclose(ours, fresh, atol=1e-5, rtol=0)
    assert idsvmr("verify", "m", "--json").json["exact"]


def test_a_model_is_kept_current(idsvmr, sales):
    fitted = idsvmr("fit", "a.csv", "-o", "m", *ROLES).out
    assert fitted.split()[:4] == ["task", "regression", "target", "total"]
    sales[40:80].rename(columns=str.upper).iloc[:, ::-1].assign(extra=1).to_csv("b.csv", sep=";", index=False)
    added = idsvmr("add", "m", "b.csv")
    assert "Added 40 rows: ids 40-79." in added.out
    assert "'extra'" in added.err
    theirs = sales.index[:80][sales.customer[:80] == "007"]
    assert idsvmr("rows", "m", "--where", "customer=007").frame.id.tolist() == theirs.tolist()
    assert idsvmr("forget", "m", "--where", "CUSTOMER=007", "--json").json["forgotten"] == theirs.tolist()
    idsvmr("retune", "m", "-C", 2, "--gamma", 0.3)
    assert_predicts_as_a_fit_on(idsvmr, sales[:80].drop(theirs), *ROLES, "-C", 2, "--gamma", 0.3)
    facts = idsvmr("info", "m", "--json").json
    assert (facts["rows"], facts["C"], facts["keep"]) == (80 - len(theirs), 2, ["customer"])


def test_the_reported_moves_are_those_of_the_rows(idsvmr, sales):
    idsvmr("fit", "a.csv", "-o", "m", *ROLES)
    before = idsvmr("rows", "m").frame
    change = idsvmr("add", "m", "b.csv", "--json").json
    after = idsvmr("rows", "m").frame
    moves = (before.set + "->" + after.set[:40])[before.set != after.set[:40]]
    assert change["moves"] == moves.value_counts().to_dict() != {}
    assert change["sets"] == after.set.value_counts().to_dict()
    assert (after.theta[after.set == "E"].abs() == 1.5).all()
    assert (after.theta[after.set == "O"] == 0).all()
    assert after.day.tolist() == sales.day[:80].dt.strftime("%Y-%m-%d").tolist()


def test_forgetting_by_ids_by_a_file_and_by_several_conditions(idsvmr, sales):
    idsvmr("fit", "all.csv", "-o", "m", *ROLES)
    idsvmr("forget", "m", "--where", "day=2024-01-13", "--where", f"visits={sales.visits[12]}")
    assert "ids 3, 10-11, 13-20." in idsvmr("forget", "m", "--ids", "3, 10-20").out
    idsvmr("forget", "m", "--rows", "b.csv")
    assert_predicts_as_a_fit_on(idsvmr, sales.drop([3, *range(10, 21), *range(40, 80)]), *ROLES)


def test_overlapping_exports_are_safe(idsvmr, sales):
    idsvmr("fit", "a.csv", "-o", "plain", *ROLES)
    assert "--allow-repeats" in idsvmr("add", "plain", "all.csv", code=1).err
    assert idsvmr("add", "plain", "all.csv", "--allow-repeats", "--json").json["rows"] == 160
    idsvmr("fit", "a.csv", "-o", "m", "--key", "order")
    sales.loc[5, "total"], sales.loc[50, "total"] = 111, np.nan
    sales.to_csv("all.csv", index=False)
    facts = idsvmr("add", "m", "all.csv", "--json").json
    assert [facts[name] for name in ("unchanged", "replaced", "without_target", "rows")] == [39, 1, 1, 119]
    assert idsvmr("add", "m", "all.csv", "--json").json["added"] == []
    Path("leavers.csv").write_text("Order\n500\n619\n")
    idsvmr("forget", "m", "--rows", "leavers.csv")
    assert_predicts_as_a_fit_on(idsvmr, sales[1:119], "--key", "order")


def test_predictions_are_at_full_precision_and_need_only_the_inputs(idsvmr, sales):
    idsvmr("fit", "a.csv", "-o", "m", *ROLES)
    sales[["visits", "day", "region", "customer"]].assign(total="to come").to_csv("new.csv", index=False)
    for _ in range(2):  # earlier predictions may be replaced
        idsvmr("predict", "m", "new.csv", "-o", "out.csv")
    written = pd.read_csv("out.csv", converters={"customer": str, "prediction": float})
    assert written.to_dict("list") == idsvmr("predict", "m", "new.csv", "--json").json
    assert written.prediction.tolist() == load("m").predict(sales).tolist()
    assert written.customer.tolist() == sales.customer.tolist()


def test_options_reach_the_solver(idsvmr, sales):
    sales[["visits", "total"]].to_csv("x.csv", index=False)
    kernel = (
        "--kernel",
        "poly",
        "--degree",
        2,
        "--coef0",
        1,
        "--gamma",
        0.01,
        "--epsilon",
        3,
        "--window",
        50,
    )
    for scaling, span in ((["--no-scale"], 1), (["--range", "visits=0:2", "--range", "total=0:2"], 2)):
        idsvmr("fit", "x.csv", "-o", "m", "-C", 1, *kernel, *scaling)
        bare = IncrementalSVR(kernel="poly", degree=2, coef0=1, gamma=0.01, epsilon=3)
        X = sales[["visits"]].to_numpy() / span
        expected = span * bare.fit(X[70:], sales.total[70:] / span).predict(X)
        np.testing.assert_allclose(idsvmr("predict", "m", "x.csv").frame.prediction, expected, atol=1e-5)


def test_scores_are_scikit_learns_and_the_defaults_are_useful(idsvmr, sales):
    idsvmr("fit", "all.csv", "-o", "m", *ROLES)
    actual, predicted = sales.total[80:], idsvmr("predict", "m", "c.csv").frame.prediction
    facts = idsvmr("evaluate", "m", "c.csv", "--json").json
    expected = [
        score(actual, predicted) for score in (root_mean_squared_error, mean_absolute_error, r2_score)
    ]
    assert [facts["rmse"], facts["mae"], facts["r2"]] == pytest.approx(expected)
    wine = load_wine(as_frame=True).frame
    wine[::2].to_csv("train.csv", index=False)
    wine[1::2].to_csv("test.csv", index=False)
    idsvmr("fit", "train.csv", "-o", "m")
    predicted = idsvmr("predict", "m", "test.csv").frame.prediction
    facts = idsvmr("evaluate", "m", "test.csv", "--json").json
    assert facts["accuracy"] == accuracy_score(wine.target[1::2], predicted) > 0.95
    assert facts["confusion"]["1"]["1"] == ((wine.target[1::2].to_numpy() == 1) & (predicted == 1)).sum()
    assert "actual \\ predicted" in idsvmr("evaluate", "m", "test.csv").out


def test_leave_one_out_scores_are_those_of_refits(idsvmr, sales):
    ranges = {"visits": (0, 50), "total": (0, 600)}
    frame = sales[list(ranges)][:25]
    TableModel(ranges=ranges, gamma=2).fit(frame).save("m")
    refits = [
        TableModel(ranges=ranges, gamma=2).fit(frame.drop(i)).predict(frame.loc[[i]])[0] for i in frame.index
    ]
    facts = idsvmr("evaluate", "m", "--loo", "--json").json
    assert facts["rmse"] == pytest.approx(root_mean_squared_error(frame.total, refits))


def test_columns_that_the_model_lacks_may_hold_anything(idsvmr, sales):
    idsvmr("fit", "a.csv", "-o", "m", *ROLES)
    expected = idsvmr("predict", "m", "b.csv").out
    sales[40:80].assign(ref=["none yet", *range(39)], due="01/02/2024").to_csv("b.csv", index=False)
    assert idsvmr("predict", "m", "b.csv", "-o", "-").out == expected
    assert "'ref', 'due'" in idsvmr("add", "m", "b.csv").err


def test_what_a_user_may_not_expect_is_said(idsvmr, sales):
    assert "covers every target" in idsvmr("fit", "a.csv", "-o", "m", "--epsilon", 5).out
    idsvmr("fit", "a.csv", "-o", "m", *ROLES)
    sales.loc[41, "region"], sales.loc[42, "total"] = "North", -9999
    sales[40:80].to_csv("b.csv", index=False)
    code, label = idsvmr("add", "m", "b.csv", "--json").json["notes"]
    assert "-9999" in code
    assert label == "New in column 'region': 'North'."
    sales[["total"]].to_csv("alone.csv", index=False)
    assert "No input column varies" in idsvmr("fit", "alone.csv", "-o", "m").out


def test_a_name_is_found_however_its_accents_and_spaces_are_typed(idsvmr):
    names = ["Zoe\u0308 Li", "Ann", "Zoë\xa0Li"]
    TableModel(keep="name").fit({"name": names, "x": [1, 2, 3], "y": [4, 5, 6]}).save("m")
    assert idsvmr("forget", "m", "--where", "name=Zoë Li", "--json").json["forgotten"] == [0, 2]


def test_rows_that_may_be_the_same_persons_are_pointed_out(idsvmr):
    TableModel(keep="who").fit({"who": ["007", "7", "70", "Ann", "ANN"], "y": range(5)}).save("m")
    result = idsvmr("forget", "m", "--where", "who=007", "--json")
    assert (result.json["forgotten"], result.err) == ([0], "Rows with '7' are not matched by who=007.\n")
    assert "'Ann', 'ANN'" in idsvmr("rows", "m", "--where", "who=ann", code=1).err


def test_a_new_model_uses_all_cores_unless_told_otherwise(idsvmr, sales):
    idsvmr("fit", "a.csv", "-o", "m")
    assert load("m").state.settings.threads == os.cpu_count()
    idsvmr("retune", "m", "--threads", 1)
    assert load("m").state.settings.threads == 1


@pytest.mark.parametrize("target", ["total", "region"])
def test_verify_fails_on_a_spoiled_model(idsvmr, sales, target):
    idsvmr("fit", "a.csv", "-o", "m", *ROLES, "--target", target)
    assert "equals" in idsvmr("verify", "m").out
    record = storage.read("m")
    record.arrays["intercepts"][-1] += 0.01
    storage.write("m", record)
    assert "DIFFERS" in idsvmr("verify", "m", code=3).out


def test_an_emptied_model_can_be_described_and_refilled(idsvmr, sales):
    idsvmr("fit", "a.csv", "-o", "m", *ROLES)
    idsvmr("forget", "m", "--ids", "0-39")
    assert idsvmr("info", "m", "--json").json["rows"] == len(idsvmr("rows", "m").frame) == 0
    idsvmr("verify", "m")
    for command in (["predict", "m", "a.csv"], ["plot", "m", "-o", "m.png"], ["evaluate", "m", "a.csv"]):
        assert "no rows" in idsvmr(*command, code=1).err
    idsvmr("add", "m", "b.csv")
    assert_predicts_as_a_fit_on(idsvmr, sales[40:80], *ROLES)


@pytest.mark.parametrize(
    ("command", "code", "cause"),
    [
        ("fit a.csv -o a.csv", 1, "is an input"),
        ("fit a.csv -o b.csv", 1, "not a model"),
        ("fit a.csv -o .", 1, "not a model"),
        ("fit a.csv -o nowhere/m", 1, "no folder"),
        ("fit a.csv -o m --target price", 1, "no column 'price'"),
        ("fit a.csv -o m -C 0", 1, "-C takes"),
        ("fit a.csv -o m -C nan", 1, "-C takes"),
        ("fit a.csv -o m --window 0", 1, "--window takes none or a number"),
        ("fit a.csv -o m --gamma big", 1, "--gamma takes"),
        ("fit a.csv -o m --kernel sigmoid", 1, "semidefinite"),
        ("fit a.csv -o m --range visits=5", 1, "NAME=LO:HI"),
        ("fit a.csv -o m --range visits=5:1", 1, "lower number"),
        ("fit a.csv -o m --key customer", 1, "same key"),
        ("fit m -o other", 1, "is a model"),
        ("add a.csv m", 1, "not an idsvmr model"),
        ("add typo a.csv", 1, "typo: No such file"),
        ("add m short.csv", 1, "no column 'customer'"),
        ("add m stray.csv", 1, "line 3, column 'visits'"),
        ("add bare a.csv", 1, "from Python"),
        ("forget m", 2, "one of"),
        ("forget m --ids 3,40", 1, "id 40"),
        ("forget m --ids 30-99999999999", 1, "id 99999999999"),
        ("forget m --ids 9-3", 1, "rising"),
        ("forget m --where customer=7", 1, "no row"),
        ("forget m --where customer", 1, "NAME=VALUE"),
        ("forget m --where visits=many", 1, "'many'"),
        ("forget m --rows all.csv", 1, "line 42 matches no row"),
        ("rows m --where order=500", 1, "no column 'order'"),
        ("retune m", 2, "a setting"),
        ("retune m --epsilon -1", 1, "not -1"),
        ("predict m a.csv -o a.csv", 1, "is an input"),
        ("predict m a.csv -o m", 1, "is an input"),
        ("predict m a.csv -o b.csv", 1, "not a file of predictions"),
        ("predict m a.csv -o bare", 1, "not a file of predictions"),
        ("predict m a.csv -o out.xlsx", 1, "CSV"),
        ("evaluate m", 2, "DATA or --loo"),
        ("evaluate m a.csv --loo", 2, "DATA or --loo"),
        ("fit a.csv -o -", 1, "a file's name"),
        ("plot m -o m.gif", 1, ".png"),
        ("plot m -o notes.svg", 1, "not a figure"),
        ("stream a.csv --model b.csv", 1, "not a model"),
        ("stream b.csv --model m --target visits", 1, "cannot be changed"),
        ("stream b.csv --model m --lags 3", 1, "--lags 3"),
    ],
)
def test_a_mistake_is_named_and_changes_no_file(idsvmr, sales, command, code, cause):
    TableModel(keep="customer", ignore="order").fit(sales[:40]).save("m")
    IncrementalSVR().fit([[0], [1]], [0, 1]).save("bare")
    Path("short.csv").write_text("visits,total\n1,2\n")
    Path("notes.svg").write_text("my notes")
    sales[50:53].assign(visits=[1, "many", 3]).to_csv("stray.csv", index=False)
    files = {path: path.read_bytes() for path in Path().iterdir()}
    result = idsvmr(*command.split(), code=code)
    assert cause in result.err.splitlines()[-1]
    assert result.out == ""
    assert {path: path.read_bytes() for path in Path().iterdir()} == files


def test_labels_stay_text_everywhere(idsvmr):
    labels = ["=1+1", "\x1b[2J", "$\\frac{$<b>", "-1"]
    pd.DataFrame({"@x": range(12), "y": np.repeat(labels, 3)}).to_csv("a.csv", index=False)
    texts = [idsvmr("fit", "a.csv", "-o", "m", "-C", 1000).out, idsvmr("evaluate", "m", "a.csv").out]
    for command in (["predict", "m", "a.csv"], ["rows", "m"], ["stream", "a.csv"]):
        texts.append((result := idsvmr(*command)).out)
        cells = {*result.frame.to_numpy().ravel(), *result.frame}
        assert {"'=1+1", "-1"} <= cells
        assert not cells & {"=1+1", "@x"}
    assert not any("\x1b" in text for text in texts)
    assert idsvmr("predict", "m", "a.csv", "--json").json["prediction"][::3] == labels
    idsvmr("plot", "m", "-o", "m.svg")
    assert ElementTree.parse("m.svg").getroot().tag.endswith("svg")


def test_a_window_can_be_lifted(idsvmr, sales):
    idsvmr("fit", "a.csv", "-o", "m", "--window", 30)
    assert "window: 30 -> none" in idsvmr("retune", "m", "--window", "none").out
    assert idsvmr("add", "m", "b.csv", "--json").json["rows"] == 70
    assert "--window takes" in idsvmr("retune", "m", "--window", "all", code=1).err


def test_a_name_that_was_read_as_missing_is_not_said_to_be_simply_absent(idsvmr):
    Path("a.csv").write_text("who,x,y\nNull,1,2\nIto,2,3\n")
    idsvmr("fit", "a.csv", "-o", "m", "--keep", "who")
    assert "who= finds those" in idsvmr("forget", "m", "--where", "who=Null", code=1).err
    assert idsvmr("forget", "m", "--where", "who=", "--json").json["forgotten"] == [0]


def test_targets_whose_spread_underflows_are_scored(idsvmr):
    Path("a.csv").write_text("x,y\n1,1e-200\n2,0\n")
    idsvmr("fit", "a.csv", "-o", "m")
    assert idsvmr("evaluate", "m", "a.csv", "--json").json["r2"] is None


def test_an_option_that_takes_one_value_is_not_given_two(idsvmr, sales):
    assert "--key" in idsvmr("fit", "all.csv", "-o", "m", "--key", "customer", "--key", "day", code=2).err
    idsvmr("fit", "all.csv", "-o", "m")
    assert "only once" in idsvmr("forget", "m", "--rows", "a.csv", "--rows", "b.csv", code=2).err
    assert idsvmr("info", "m", "--json").json["rows"] == 120
