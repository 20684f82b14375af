import gzip
import io
import zipfile

import pytest

from idsvmr.io.reading import read_table, stream_tables
from idsvmr.io.table import MAX_BYTES, MAX_COLUMNS, MAX_LINE_BYTES, MAX_LINES, TableError

WIDE_ARFF = "@relation r\n" + "".join(f"@attribute a{i} real\n" for i in range(1000)) + "@data\n"


@pytest.mark.parametrize(
    ("make", "what"),
    [
        (lambda: gzip.compress(b"1" * 2**20) * (MAX_BYTES // 2**20 + 1), "bytes when unpacked"),
        (lambda: "x\n" + "1\r" * (MAX_LINES + 1), "lines"),
        (lambda: "x," * (MAX_COLUMNS + 1), "columns"),
        (lambda: WIDE_ARFF + "{}\n" * 50_001, "cells"),
    ],
    ids=["gzip", "lines", "columns", "sparse"],
)
def test_a_file_past_a_limit_is_refused(read, make, what):
    with pytest.raises(TableError, match=f"more than .* {what}"):
        read(make())


def test_an_endless_line_is_refused_in_a_stream(saved):
    with pytest.raises(TableError, match="line 2 is longer"):
        list(stream_tables(saved("x\n" + "1" * 2 * MAX_LINE_BYTES)))


@pytest.mark.parametrize(("part", "mebibytes"), [("xl/worksheets/sheet1.xml", 257), ("xl/styles.xml", 17)])
def test_a_workbook_is_refused_before_it_is_unpacked(read, part, mebibytes):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(part, "")
        archive.getinfo(part).file_size = mebibytes * 2**20
    with pytest.raises(TableError, match="limit"):
        read(data.getvalue())


def test_an_endless_row_of_a_sheet_is_refused_before_it_is_parsed(read):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", "<row>" + "<c/>" * 10**6)
    with pytest.raises(TableError, match="columns, which is the limit"):
        read(data.getvalue())


def test_a_path_that_is_no_file_is_named(tmp_path):
    for path in (tmp_path, tmp_path / "absent.csv"):
        with pytest.raises(TableError, match=f"cannot read .*{path.name}"):
            read_table(path)
