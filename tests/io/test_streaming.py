import os
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from idsvmr.io import source
from idsvmr.io.reading import read_table, stream_tables
from idsvmr.io.table import TableError

ARFF = "% c\n@relation r\n@attribute x real\n@attribute y string\n@data\n"


@pytest.mark.parametrize(
    ("header", "row"),
    [("x,y\n", "{},a\n"), ("Title, long\n\nx;y\n", "{};0,5\r\n"), ("x\n", "{}\n"), (ARFF, "{},a\n")],
)
def test_a_row_on_a_pipe_is_yielded_before_the_next_is_written(monkeypatch, header, row):
    reading, writing = os.pipe()
    with open(reading) as stdin, ThreadPoolExecutor(1) as pool, open(writing, "wb", buffering=0) as pipe:
        monkeypatch.setattr(sys, "stdin", stdin)
        tables = stream_tables("-")
        pipe.write(header.encode())
        for x in range(3):
            waiting = pool.submit(next, tables)
            pipe.write(row.format(x).encode())
            assert waiting.result(timeout=30).frame["x"].tolist() == [x]


@pytest.mark.parametrize("size", [1, 7, 64])
@pytest.mark.parametrize(
    "text",
    [
        "\ufeffTitle\r\nx;y;\r\n" + "".join(f'{i},5;"é\r\n{i}";\r\n' for i in range(12)),
        ARFF + "".join(f"{i},'é {i}',{{2}}\n\n{{0 {i}}}\n" for i in range(6)),
    ],
    ids=["csv", "arff"],
)
def test_where_blocks_end_does_not_matter(saved, monkeypatch, text, size):
    expected = read_table(path := saved(text))
    monkeypatch.setattr(source, "BLOCK_BYTES", size)
    for parts in (list(stream_tables(path)), [read_table(path)]):
        frame = pd.concat([part.frame for part in parts], ignore_index=True)
        assert_frame_equal(frame.astype(object), expected.frame.astype(object))
        assert [line for part in parts for line in part.lines] == expected.lines.tolist()
        assert [weight for part in parts for weight in part.weights] == expected.weights.tolist()


def test_early_rows_settle_how_later_ones_are_read(saved, monkeypatch):
    monkeypatch.setattr(source, "BLOCK_BYTES", 1)
    tables = stream_tables(saved("x;day;kind;z\n0,5;13/01/2024;a;\n1,234;01/02/2024;7;b\nword;;;\n"))
    next(tables)
    assert next(tables).frame.iloc[0].tolist() == [1.234, pd.Timestamp("2024-02-01"), "7", "b"]
    with pytest.raises(TableError, match="line 4, column 'x'"):
        next(tables)


@pytest.mark.parametrize("header", ["x,y\n", ARFF], ids=["csv", "arff"])
def test_memory_does_not_grow_with_the_rows(saved, monkeypatch, header):
    monkeypatch.setattr(source, "BLOCK_BYTES", 2**15)

    def peak(rows):
        path = saved(header + "".join(f"{i},{'label' * 20}{i}\n" for i in range(rows)))
        tracemalloc.start()
        try:
            assert sum(len(table.frame) for table in stream_tables(path)) == rows
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(16_000) < 1.5 * peak(2_000)


def test_importing_the_readers_stays_light():
    code = "import sys, idsvmr.io.reading; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numba", "sklearn", "scipy", "openpyxl", "clevercsv"}.intersection(loaded.split())
