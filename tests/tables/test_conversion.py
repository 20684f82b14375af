"""A column in memory reads as the same text would in a file."""

from datetime import UTC, date, time, timedelta

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from idsvmr import TableModel, read_table
from idsvmr.io.table import TableError
from idsvmr.tables.conversion import cells_of, columns_of, is_text, kind_of
from idsvmr.tables.rows import Column

NAN = np.nan


def array(values):
    return columns_of({"x": values})["x"]


def converted(values, kind=None):
    """A column's cells, as the kind that it seems to be unless one is given. Missing labels are None."""
    kind = kind or kind_of(array(values))
    cells, labels = cells_of(array(values), Column("x", kind, "input"))
    return [None if np.isnan(cell) else labels[int(cell)] for cell in cells] if kind == "nominal" else cells


@pytest.mark.parametrize(
    "holder", [list, np.array, pd.Series, lambda texts: pd.array(texts, "string")], ids=range(4)
)
@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["29.85", "", " ", "NA", "n/a", "?", " 1889.5 "], [29.85, *[NAN] * 5, 1889.5]),
        (["$1,200.50", "$1,200", "($4)", "unknown"], [1200.5, 1200, -4, NAN]),
        (["5%", "12.5%"], [0.05, 0.125]),
        (["2,5", "1.234,5", "7"], [2.5, 1234.5, 7]),
        (["0.30000000000000004", "1.234"], [0.1 + 0.2, 1.234]),
        (["08:30", "8:30 PM", "-"], [30_600, 73_800, NAN]),
        (["1970-01-02", "Jan 3, 1970", ""], [86_400e6, 172_800e6, NAN]),
        (["", "NA"], [NAN, NAN]),
    ],
)
def test_text_reads_as_in_a_file_and_each_row_as_in_its_column(tmp_path, holder, texts, expected):
    (path := tmp_path / "data.csv").write_text("x;y\n" + "".join(f"{text};a\n" for text in texts))
    kind, in_file = kind_of(array(holder(texts))), read_table(path).frame["x"]
    assert kind == kind_of(array(in_file))
    assert_array_equal(converted(in_file), expected)
    assert_array_equal(converted(holder(texts)), expected)
    assert_array_equal([converted(holder([text]), kind)[0] for text in texts], expected)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1.5, " ", 2, None, "3"], [1.5, NAN, 2, NAN, 3]),
        ([date(1970, 1, 2), "", "1970-01-03"], [86_400e6, NAN, 172_800e6]),
        ([time(8, 30), None, time(0, 0, 1, 500_000)], [30_600, NAN, 1.5]),
        ([time(8, 30, tzinfo=UTC)], [30_600]),
        ([timedelta(days=1, seconds=1.5), None, pd.Timedelta("-90s"), pd.NaT], [86_401.5, NAN, -90, NAN]),
        ([timedelta(hours=1), "", "2:00:00"], [3600, NAN, 7200]),
        ([np.timedelta64(2, "m")], [120]),
        (pd.Series([timedelta(minutes=2), NAN], dtype=object), [120, NAN]),
        (pd.to_timedelta(["90s", None]), [90, NAN]),
        (pd.to_timedelta(["90s", None]).array, [90, NAN]),
    ],
)
def test_times_durations_and_mixed_objects(values, expected):
    assert_array_equal(converted(values), expected)


@pytest.mark.parametrize("value", [timedelta(seconds=90), time(0, 1, 30), "90"])
def test_columns_backed_by_arrow(value):
    arrow = pytest.importorskip("pyarrow")
    assert_array_equal(converted(pd.arrays.ArrowExtensionArray(arrow.array([value, None]))), [90, NAN])


@pytest.mark.parametrize("texts", [["00123", "45678"], ["2:1", "16:9"], ["NA", "EU", " EU"], ["a", "b", "1"]])
def test_labels_stay_as_written_and_blank_ones_are_missing(texts):
    assert converted([*texts, "", "  ", None]) == [*texts, None, None, None]


def test_a_category_or_a_models_labels_stay_labels():
    assert converted(pd.Categorical(["1", "2.50", "08:30"])) == ["1", "2.50", "08:30"]
    assert converted(["1", "2.50", "007", time(8, 30)], "nominal") == ["1", "2.50", "007", "08:30:00"]


def test_an_arff_string_stays_labels(tmp_path):
    (path := tmp_path / "data.arff").write_text("@relation r\n@attribute x string\n@data\n1\n2\n?\n")
    assert converted(columns_of(read_table(path))["x"]) == ["1", "2", None]


def test_is_text():
    assert all(is_text(array(each)) for each in (["1", None], pd.Series(["a", NAN]), np.array(["1"])))
    assert not any(is_text(array(each)) for each in ([1], [None], [True], [1, "a"], pd.Categorical(["a"])))


def test_a_stray_word_is_named_and_the_advice_works():
    frame = pd.DataFrame({"x": ["1", "2", "many", "2"], "y": [1.0, 2, 3, 2]})
    with pytest.raises(TableError, match=r"^row 2, column 'x': 'many' is not a number.*pandas category"):
        TableModel().fit(frame)
    assert TableModel().fit(frame.astype({"x": "category"})).kinds()["x"] == "nominal"


@pytest.mark.parametrize(
    ("texts", "kind", "message"),
    [
        (["1,234", "2,5"], None, "row 1, column 'x': '2,5' has the other decimal mark; correct it, or fit"),
        (["01/02/2024"], None, "row 0, column 'x': '01/02/2024' is an ambiguous date; write dates as 2024"),
        (["far"], "numeric", "column 'x' is for numbers, unlike 'far'$"),
        (["soon"], "date", "column 'x' is for dates, written as 2024-01-31, unlike 'soon'$"),
    ],
)
def test_errors_name_no_option_of_the_readers(texts, kind, message):
    with pytest.raises(TableError, match=message):
        converted(texts, kind)


def test_a_model_of_text_is_the_model_of_its_numbers():
    numbers = pd.DataFrame({"charges": np.arange(40) * 12.5, "start": np.arange(40) % 4 * 3600.0})
    numbers = numbers.assign(y=np.sin(np.arange(40) / 9))
    text = numbers.assign(charges=numbers["charges"].map(str), start=[f"0{i % 4}:00" for i in range(40)])
    numbers.loc[3, "charges"], text.loc[3, "charges"] = NAN, " "
    model = TableModel().fit(text[:-1]).partial_fit(text[-1:])
    pd.testing.assert_frame_equal(model.to_frame(), TableModel().fit(numbers).to_frame())
    assert model.predict(text[3:4]) == model.predict(numbers[3:4])
    for one_o_clock in ("01:00", "1 AM", time(1), timedelta(hours=1), 3600):
        assert model.ids_where("start", one_o_clock).tolist() == list(range(1, 40, 4))
