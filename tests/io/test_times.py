import io
from datetime import time, timedelta

import openpyxl
import pandas as pd
import pytest

from idsvmr.io import source
from idsvmr.io.reading import stream_tables
from idsvmr.io.table import TableError

NOTE = "Column 'x' holds times, read as seconds."


def csv(*cells):
    return "x;y\n" + "".join(f"{cell};a\n" for cell in cells)


@pytest.mark.parametrize(
    "seconds",
    [
        {"08:30": 30_600, "8:30:15": 30_615, "0:00": 0, "24:00": 86_400},
        {"18:30": 66_600, "9:45": 35_100},
        {"8:30 PM": 73_800, "12:00 am": 0, "12:00:01\u202fPM": 43_201, "8.30 p.m.": 73_800, "9am": 32_400},
        {"1:02:03.5": 3723.5, "1:02:03,25": 3723.25, "36:00:00": 129_600, "-0:30": -1800},
        {"37:30": 135_000, "40:00": 144_000},
        {"1:02.5": 62.5, "1:23.456": 83.456},
        {"0 days 01:02:03": 3723, "-1 days +23:59:59.500000": -0.5},
        {"1 days": 86_400, "30 days": 2_592_000},
        {"1 day, 2:03:04": 93_784, "-1 day, 23:00:00": -3600, "0:00:00.000001": 1e-6},
        {"PT1H30M": 5400, "P1DT0.5S": 86_400.5, "PT1.5H": 5400, "-P1W": -604_800},
        {"18.00.00": 64_800, "19.45.30": 71_130, "10.11.12": 36_672},
        {"08:30:00Z": 30_600, "00:30:00+01:00": 84_600},
    ],
    ids=lambda seconds: next(iter(seconds)),
)
def test_times_are_seconds_in_a_column_and_alone_in_a_later_file(read, seconds):
    table = read(csv(*seconds, "", "n/a"))
    assert table.frame["x"].dropna().tolist() == list(seconds.values())
    assert NOTE in table.notes
    for text, expected in seconds.items():
        assert read(csv(text), kinds={"x": "numeric"}).frame["x"].tolist() == [expected]


@pytest.mark.parametrize(
    "cells",
    [
        ["2:1", "0:0", "3:2"],
        ["16:10", "16:10", "16:9"],
        ["25:23", "21:25", "18:25"],
        ["1:10", "1:20", "1:100"],
        ["1:0.5", "1:10.5", "1:12.25"],
        ["08:00-09:00", "09:00-10:00"],
        ["2 days", "3 days", "1 week"],
        ["P1", "P2", "PT", "P1M"],
    ],
)
def test_what_only_looks_like_times_stays_labels(read, cells):
    assert read(csv(*cells)).frame["x"].tolist() == cells


def test_dotted_dates_are_not_times(read):
    frame = read("day;x\n13.05.21;18.00.00\n14.05.21;19.00.00\n", date_order="dmy").frame
    assert frame.iloc[0].tolist() == [pd.Timestamp("2021-05-13"), 64_800]
    with pytest.raises(TableError, match=r"'17\.15\.21' is not a date"):
        read(csv("13.05.21", "14.05.21", "15.05.21", "16.05.21", "17.15.21"))


@pytest.mark.parametrize("options", [{"text": "x"}, {"kinds": {"x": "nominal"}}])
def test_times_can_be_kept_as_labels(read, options):
    table = read(csv("08:30", "09:00"), **options)
    assert table.frame["x"].tolist() == ["08:30", "09:00"]
    assert NOTE not in table.notes


@pytest.mark.parametrize("stray", ["late", "8:75", "45", "0830", "13:00 PM", "2024-01-31"])
@pytest.mark.parametrize("cells", [("08:30", "09:00"), ("18.00.00", "19.00.00")])
def test_a_stray_cell_among_times_is_named(read, cells, stray):
    with pytest.raises(TableError, match=f"line 4, column 'x': '{stray}' is not a time.*text='x'"):
        read(csv(*cells, stray))


def test_minutes_and_seconds_are_not_taken_for_hours_beside_longer_durations(read):
    with pytest.raises(TableError, match="line 2, column 'x': '58:30' may be hours or minutes"):
        read(csv("58:30", "1:02:03"))


@pytest.mark.parametrize(("first", "last"), [("08:30", "45"), ("45", "08:30")])
def test_a_stream_does_not_change_between_times_and_numbers(saved, monkeypatch, first, last):
    monkeypatch.setattr(source, "BLOCK_BYTES", 8)
    with pytest.raises(TableError, match=f"'{last}' is not a"):
        list(stream_tables(saved(csv(*[first] * 5, *[last] * 5))))


def test_a_first_row_with_a_time_is_not_a_header(read):
    with pytest.raises(TableError, match="looks like data"):
        read("08:30,a\n09:00,b\n")


def test_a_sheets_times_and_durations(read):
    book = openpyxl.Workbook()
    book.active.append(["start", "wait"])
    book.active.append([time(8, 30), timedelta(hours=36)])
    book.active.append([time(0), timedelta(days=1)])
    book.active.append([time(23, 59, 59, 500_000), timedelta(seconds=-90)])
    book.save(data := io.BytesIO())
    expected = {"start": [30_600, 0, 86_399.5], "wait": [129_600, 86_400, -90]}
    assert read(data.getvalue()).frame.to_dict("list") == expected
