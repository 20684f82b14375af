"""The library's errors and notes reach the terminal with flags, and reports follow the declared settings."""

import subprocess
import sys

import pytest

from tests.tables.test_messages import UNTIDY

# Declares a setting in the source as it is imported, then runs a command and prints Weka's summary.
NEW_SETTING = """
import importlib.util, sys
spec = importlib.util.find_spec("idsvmr.settings")
source, line = spec.loader.get_source(spec.name), "    epsilon: float ="
sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
exec(source.replace(line, "    slope: float = setting(0.25, 'New.', _POSITIVE)\\n" + line), vars(module))

from idsvmr import cli, load
from idsvmr.weka.header import Header
from idsvmr.weka.svm import IncrementalModel
cli.run(sys.argv[1:])
learner = IncrementalModel("IDSVMR", Header([{"name": "y", "kind": "numeric", "labels": []}], 0), {})
learner.model = load("m")
print(learner.summary().facts["Settings"])
"""


CLASS_WEIGHTS = "none, balanced or LABEL=X, with one number of 0 or more for each name"


@pytest.fixture(autouse=True)
def untidy(tmp_path):
    UNTIDY.assign(side=["a", "b"] * 20).iloc[:, [0, 3, 1, 2]].to_csv(tmp_path / "a.csv", index=False)


@pytest.mark.parametrize(
    "command", ["fit a.csv -o m", "info m", "stream a.csv", "demo a.csv", "tune a.csv -o m -C 1 --jobs 1"]
)
def test_notes_name_flags(idsvmr, command):
    idsvmr("fit", "a.csv", "-o", "m")
    result = idsvmr(*command.split())
    assert "; --input name overrides this." in result.out + result.err
    assert "; --range overrides this." in result.out + result.err


def test_so_do_the_notes_in_json(idsvmr):
    notes = idsvmr("fit", "a.csv", "-o", "m", "--json").json["notes"]
    assert [note.split("; ")[-1] for note in notes[:2]] == [
        "--input name overrides this.",
        "--range overrides this.",
    ]


@pytest.mark.parametrize(
    ("options", "ending"),
    [
        ("--target name", "name another column with --target, or pass --task classification"),
        ("--key side", "fit with --keep in place of --key"),
        ("--target y --ignore y", "cannot be both --ignore and --target"),
        ("--no-scale --range x=0:1", "leave out --range or --no-scale"),
    ],
)
def test_errors_name_flags(idsvmr, options, ending):
    assert idsvmr("fit", "a.csv", "-o", "m", *options.split(), code=1).err.endswith(f"{ending}\n")


def test_a_setting_of_the_other_task_is_pointed_out(idsvmr):
    assert "--class-weight has no effect" in idsvmr("fit", "a.csv", "-o", "m", "--class-weight=balanced").out
    assert "--epsilon has no effect" in idsvmr("fit", "a.csv", "-o", "m", "--target=side", "--epsilon=1").out


@pytest.mark.parametrize(("target", "applies"), [("y", True), ("side", False)])
def test_a_newly_declared_setting_is_reported_where_it_applies(tmp_path, target, applies):
    command = [sys.executable, "-c", NEW_SETTING, "fit", "a.csv", "-o", "m", "--target", target]
    lines = subprocess.check_output(command, cwd=tmp_path, encoding="utf-8", errors="replace").splitlines()
    assert (["slope", "0.25"] in map(str.split, lines)) == applies
    assert ("slope = 0.25" in lines[-1]) == applies


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--window=0", "--window takes none or a number of rows, 1 or more, not '0'"),
        ("--class-weight=foo", f"--class-weight takes {CLASS_WEIGHTS}, not 'foo'"),
        ("--class-weight=", f"--class-weight takes {CLASS_WEIGHTS}, not ''"),
        ("--threads=0", "--threads takes none or a number of threads (-1 for all cores), not '0'"),
        ("--gamma=-1", "--gamma takes typical, root, stepped, auto, scale or a number, 0 or more, not '-1'"),
    ],
)
def test_a_bad_setting_is_answered_with_what_can_be_typed(idsvmr, option, message):
    assert idsvmr("fit", "a.csv", "-o", "m", option, code=1).err == f"error: {message}\n"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no pwd")
def test_help_needs_no_home_folder():
    homeless = "import os, pwd; os.environ.pop('HOME', None); pwd.getpwuid = {}.__getitem__"
    script = f"{homeless}; from idsvmr import cli; cli.main()"
    assert "Support vector" in subprocess.check_output([sys.executable, "-c", script, "--help"], text=True)
