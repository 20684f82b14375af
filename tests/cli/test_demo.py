import pytest
from sklearn.datasets import load_wine


def test_shows_each_act_on_the_bundled_data(idsvmr):
    out = idsvmr("demo").out
    for expected in (
        "442 rows of 10 inputs",
        "learn 398 rows",
        "add 44",
        "forget 44",
        "move C to 1.8",
        "S>E",
    ):
        assert expected in out
    assert out.isascii()


@pytest.mark.parametrize(
    ("options", "task"),
    [
        ((), "classification"),
        (("--class-weight", "balanced", "--window", 100), "classification"),
        (("--target", "alcohol", "--kernel", "poly", "--gamma", "scale"), "regression"),
    ],
)
def test_every_act_is_exact(idsvmr, options, task):
    wine = load_wine(as_frame=True).frame
    wine.assign(target=wine["target"].map("abc".__getitem__)).to_csv("wine.csv", index=False)
    result = idsvmr("demo", "wine.csv", "--json", "--rows", 150, *options)
    assert "150 of the 178 rows" in result.err
    assert (result.json["task"], result.json["rows"], len(result.json["acts"])) == (task, 150, 4)
    assert 0 < result.json["refit_distance"] < 0.02
    assert all(act["violation"] < 1e-8 and act["distance"] < 1e-6 for act in result.json["acts"])


def test_it_takes_the_roles_and_the_scaling_of_fit(idsvmr):
    wine = load_wine(as_frame=True).frame
    wine.assign(id=wine.index, trust=1 + wine.index % 3).to_csv("wine.csv", index=False)
    options = (
        "--weight",
        "trust",
        "--class-weight",
        "1=3",
        "--scale",
        "standard",
        "--column-weight",
        "ash=0.1",
    )
    aside = idsvmr("demo", "wine.csv", "--json", *options)
    forced = idsvmr("demo", "wine.csv", "--json", "--input", "id", *options)
    assert "--input id overrides this" in aside.err
    assert (aside.json["task"], aside.json["inputs"], forced.json["inputs"]) == ("classification", 13, 14)
    assert 0 < aside.json["refit_distance"] < 0.02


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        ("1,a\n2,b\n", (), "needs 10 rows"),
        ("1,a\n2,a\n" * 6, ("--target", "y"), "one class"),
    ],
)
def test_says_why_a_table_will_not_do(idsvmr, tmp_path, rows, options, cause):
    (tmp_path / "few.csv").write_text("x,y\n" + rows)
    assert cause in idsvmr("demo", "few.csv", *options, code=1).err
