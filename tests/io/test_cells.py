import pandas as pd
import pytest

from idsvmr.io.table import TableError


@pytest.fixture
def column(read):
    """Read cells as the column "x" of a file with semicolons."""

    def read_column(*cells, **options):
        values = read("x;y\n" + "".join(f"{cell};a\n" for cell in cells), **options).frame["x"]
        return [None if pd.isna(value) else value for value in values]

    return read_column


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "1,000"], [1234.5, 1000]),
        (["1.234,5", "1.000"], [1234.5, 1000]),
        (["1 234,5", "1\xa0000", "1'000"], [1234.5, 1000, 1000]),
        (["12,34,567.5"], [1234567.5]),
        (["0.125", "1.234"], [0.125, 1.234]),
        (["+1", "−2", ".5", "1E-3", "007.5"], [1, -2, 0.5, 0.001, 7.5]),
        (["$1,200.50", "-$3", "($4.00)"], [1200.5, -3, -4]),
        (["7,1 %", "50%"], [0.071, 0.5]),
        (["1", "none", "Unknown", "NULL"], [1, None, None, None]),
    ],
)
def test_numbers(column, cells, expected):
    assert column(*cells) == expected


@pytest.mark.parametrize(
    "cells",
    [
        ["00123", "45678"],
        ["007", "A12", "345"],
        ["9007199254740993", "9007199254740992"],
        ["None", "Na", "unknown"],
        ["a", "b", "c", "1"],
        ["10-19", "20-29"],
        ["True", "False"],
    ],
)
def test_labels_and_codes_stay_as_written(column, cells):
    assert column(*cells) == cells


@pytest.mark.parametrize(
    "stray", ["oops", "1.2.3", "<5", "inf", "1e999", "#DIV/0!", "2,5", "5%", "1_0", "2.5 kg"]
)
def test_a_stray_cell_among_numbers_is_named(column, stray):
    with pytest.raises(TableError, match=r"line \d, column 'x'"):
        column("1.5", stray, "2.25")
    assert column("1.5", stray, text=("X",)) == ["1.5", stray]


def test_the_message_names_the_cell_and_the_way_out(column):
    with pytest.raises(TableError, match=r"line 3, column 'x': 'oops' is not a number.*text='x'"):
        column("1", "oops")
    assert column("1", "oops", missing=("oops",)) == [1, None]
    assert column("NA", "DE", "", missing=("?",)) == ["NA", "DE", None]


@pytest.mark.parametrize(("text", "point", "comma"), [("1.234", 1.234, 1234), ("1,234", 1234, 1.234)])
def test_an_ambiguous_number(read, column, text, point, comma):
    with pytest.raises(TableError, match=r"line 2.*decimal="):
        column(text)
    assert column(text, decimal=".") == [point]
    assert column(text, decimal=",") == [comma]
    assert read(f"x;y\n{text};0.5\n").frame["x"][0] == point
    assert read(f"x;y\n{text};0,5\n").frame["x"][0] == comma


def test_a_file_with_commas_has_decimal_points(read):
    assert read("x,y\n1.234,a\n").frame["x"][0] == 1.234
    with pytest.raises(TableError, match="decimal="):
        read('x,y\n"1,234",a\n')


@pytest.mark.parametrize(
    "text",
    [
        *(
            "2024-03-25",
            "2024/3/25",
            "25.03.2024",
            "25/3/2024",
            "3/25/2024",
            "3/25/24",
            "25-Mar-24",
            "25MAR2024",
        ),
        *("March 25th, 2024", "Mon, 25 Mar 2024", "3/25/2024 12:00 AM", "2024-03-25T02:00:00.000+02:00"),
    ],
)
def test_dates(column, text):
    assert column(text, "") == [pd.Timestamp("2024-03-25"), None]


def test_an_ambiguous_date(read, column):
    with pytest.raises(TableError, match=r"line 3.*date_order='dmy' or date_order='mdy'"):
        column("01/01/2024", "01/02/2024")
    february = pd.Timestamp("2024-02-01")
    assert column("01/02/2024", date_order="dmy") == [february]
    assert column("24/02/01", date_order="ymd") == [february]
    assert column("01/02/2024", "13/02/2024")[0] == february
    assert read("x,y\n02/01/2024,02/13/2024\n").frame["x"][0] == february


@pytest.mark.parametrize("stray", ["soon", "now", "2024-02-30", "02/14/2024", "45000"])
def test_a_stray_cell_among_dates_is_named(column, stray):
    with pytest.raises(TableError, match=f"line 4, column 'x': '{stray}'"):
        column("13/02/2024", "14/02/2024", stray)


def test_known_kinds_hold_for_a_single_row(read):
    kinds = {"CODE": "nominal", "month": "numeric", "day": "date", "town": "nominal", "absent": "date"}
    frame = read("code,Month,day,town\n12,01,,\n", kinds=kinds).frame
    assert frame.dtypes.astype(str).tolist() == ["category", "float64", "datetime64[us]", "category"]
    assert (frame["code"][0], frame["Month"][0]) == ("12", 1)


@pytest.mark.parametrize(
    ("kind", "text"), [("numeric", "word"), ("numeric", "9007199254740993"), ("date", "12")]
)
def test_a_cell_of_another_kind_than_the_known_one_is_refused(column, kind, text):
    with pytest.raises(TableError, match="line 2, column 'x'"):
        column(text, kinds={"x": kind})


def test_codes_can_be_read_as_numbers(column):
    assert column("01", "12", numeric=("x",)) == [1, 12]


@pytest.mark.parametrize("cells", [["CHF 12.50", "CHF 1'200.00"], ["R$ 5,50", "R$ 1.200,00"]])
def test_prices_in_a_currency_of_letters_do_not_turn_into_labels(column, cells):
    with pytest.raises(TableError, match="is not a number"):
        column(*cells)


def test_text_is_not_offered_for_a_column_whose_kind_a_model_has_fixed(column):
    with pytest.raises(TableError, match="correct it, or leave the cell empty"):
        column("1", "tbd", kinds={"x": "numeric"})


def test_a_repeatable_option_may_be_one_value(column, read):
    assert column("none", "n", "units", missing="none", skip_row=4) == [None, "n"]
    assert read("code,y\n1,2\n", text="code").frame.code.tolist() == ["1"]
