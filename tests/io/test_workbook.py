import io
from datetime import date, datetime

import openpyxl
import pytest
from pandas.testing import assert_frame_equal

from idsvmr.io.reading import stream_tables
from idsvmr.io.table import TableError

ROWS = [["x", "day", "ok"], [1.234, date(2024, 1, 2), True], [None, datetime(2024, 3, 4, 5, 6), False], [2]]
AS_CSV = "x,day,ok\n1.234,2024-01-02,TRUE\n,2024-03-04 05:06,FALSE\n2,,\n"


def workbook(number_format=None, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        if number_format:
            sheet["A2"].number_format = sheet["A3"].number_format = number_format
    book.save(data := io.BytesIO())
    return data.getvalue()


def test_a_sheet_reads_as_its_csv_export(read, saved):
    data = workbook(About=[["Read me"], ["Some remarks"]], Data=[["Title"], [], *ROWS])
    table = read(data)
    assert_frame_equal(table.frame, read(AS_CSV).frame)
    assert table.where(0) == "row 4"
    assert_frame_equal(next(stream_tables(saved(data))).frame, table.frame)


def test_two_tables_need_a_choice(read):
    data = workbook(North=ROWS, South=[["y"], [7]])
    for options in ({}, {"sheet": "West"}):
        with pytest.raises(TableError, match=r"`sheet`.*'North', 'South'"):
            read(data, **options)
    assert read(data, sheet="south").frame["y"].tolist() == [7]
    with pytest.raises(TableError, match="no sheet '1'; pass `sheet` with one of"):
        read(data, sheet=1)


def test_codes_keep_the_zeros_that_the_sheet_shows(read):
    assert read(workbook("00000", Data=[["zip"], [123], [45678]])).frame["zip"].tolist() == ["00123", "45678"]


def test_numbers_typed_as_text(read):
    data = workbook(Data=[["stored", "typed"], [2.5, "1,234"]])
    with pytest.raises(TableError, match=r"row 2.*decimal="):
        read(data)
    assert read(data, decimal=",").frame.iloc[0].tolist() == [2.5, 1.234]


@pytest.mark.parametrize(
    ("cell", "message"), [("=1+1", "cell B3 has a formula"), ("#REF!", "row 3, column 'y'")]
)
def test_a_cell_without_a_value_is_named(read, cell, message):
    with pytest.raises(TableError, match=message):
        read(workbook(Data=[["x", "y"], [1, 2], [3, cell]]))


def test_an_empty_formatted_cell_is_missing(read):
    assert read(workbook("0.0", Data=[["x", "y"], [1, 2], [None, 3]])).frame["x"].isna().tolist() == [
        False,
        True,
    ]


def test_a_damaged_workbook_is_refused(read):
    with pytest.raises(TableError, match="not a readable xlsx"):
        read(workbook(Data=ROWS)[:-40])
