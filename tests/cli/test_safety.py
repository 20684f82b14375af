"""Commands as real processes: side by side, and killed."""

import gzip
import subprocess
import sys
from pathlib import Path

import pytest

from idsvmr import load, storage

KILLED = """
import os, sys
from idsvmr import cli
from idsvmr.tables.model import TableModel
{} = lambda *_, **__: os._exit(9)
cli.run(sys.argv[1:])
"""
CAPPED = """
import resource, sys, psutil
import idsvmr.cli, idsvmr.tables.model, idsvmr.io.reading
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 2**29, resource.RLIM_INFINITY))
sys.exit(idsvmr.cli.run(sys.argv[1:]))
"""


def test_two_adds_at_once_both_take_effect(idsvmr, launch, sales):
    idsvmr("fit", "a.csv", "-o", "m", "--key", "order")
    with storage.locked("m"):  # both have started before either can go on
        adds = [launch("add", "m", name) for name in ("b.csv", "c.csv")]
        assert all("Waiting" in add.stderr.readline() for add in adds)
    assert [add.wait() for add in adds] == [0, 0]
    assert sorted(load("m").to_frame().order.astype(int)) == sales.order.tolist()


@pytest.mark.parametrize("moment", ["TableModel.partial_fit", "os.fsync"])
def test_a_kill_leaves_a_sound_model_and_no_lasting_copy(idsvmr, sales, moment):
    idsvmr("fit", "a.csv", "-o", "m")
    files = set(Path().iterdir())
    assert subprocess.run([sys.executable, "-c", KILLED.format(moment), "add", "m", "b.csv"]).returncode == 9
    assert set(Path().iterdir()) > files
    assert idsvmr("info", "m", "--json").json["rows"] == 40
    assert set(Path().iterdir()) == files
    assert idsvmr("add", "m", "b.csv", "--json").json["rows"] == 80


def test_a_reader_that_leaves_early_causes_no_traceback(idsvmr, launch, sales):
    idsvmr("fit", "a.csv", "-o", "m")
    process = launch("predict", "m", "all.csv")
    process.stdout.close()
    assert "Error" not in process.stderr.read()
    assert process.wait() == 1


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
def test_a_small_archive_of_a_huge_file_is_refused_under_a_memory_cap(tmp_path):
    (path := tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"1,2\n" * 2**20) * 1000)
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, "fit", path, "-o", tmp_path / "m"], capture_output=True
    )
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)
    assert b"limit" in done.stderr


def test_a_console_with_a_code_page_loses_nothing(idsvmr, monkeypatch):
    Path("a.csv").write_text("x,γ\n0,Łódź\n1,東京\n", encoding="utf-8")
    idsvmr("fit", "a.csv", "-o", "m")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    report, rows = (
        subprocess.check_output([sys.executable, "-m", "idsvmr", command, "m"])
        for command in ("info", "rows")
    )
    assert "\\u0141ód\\u017a" in report.decode("cp1252")
    assert rows.decode("utf-8").split()[-1].endswith(",東京")


def test_predicting_imports_no_slow_library_that_it_can_do_without(idsvmr, sales):
    idsvmr("fit", "a.csv", "-o", "m")
    script = "import sys; from idsvmr.cli import run; run(sys.argv[1:]); print(*sys.modules)"
    words = subprocess.check_output(
        [sys.executable, "-c", script, "predict", "m", "b.csv"], text=True
    ).split()
    assert "pandas" in words
    assert not {"sklearn", "matplotlib", "openpyxl", "rich"} & set(words)
