"""`idsvmr gui`, with the commands that its guide shows."""

import re
import runpy
import shlex
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from idsvmr import load
from idsvmr.cli import gui, run
from idsvmr.replay.lessons import LESSONS
from idsvmr_gui import app
from tests.gui.user import User
from tests.support.processes import ROOT, python

DISPLAY_VARIABLES = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"
GUIDE = ROOT / "docs" / "window.md"


@pytest.fixture
def tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X = np.random.default_rng(0).uniform(size=(12, 2))
    for name in ("houses.csv", "readings.csv"):
        np.savetxt(name, np.c_[X.sum(axis=1), X], delimiter=",", header="price,a,b", comments="")


@pytest.fixture
def opened(new_user, tables, monkeypatch, qtbot):
    """Run a command, and return the user of the window that it opens, if any."""
    monkeypatch.setattr(app, "Window", lambda *_: users.append(new_user()) or users[-1].window)
    monkeypatch.setattr(app, "run", lambda window: None)
    users: list[User] = []

    def command(line):
        users.clear()
        assert run(shlex.split(line)[1:]) == 0
        return users[0].wait() if users else None

    return command


def test_it_opens_on_a_live_example_with_a_hint(opened):
    user = opened("idsvmr gui")
    assert (len(user.state.ids), user.session.playing, user.window.isWindowModified()) == (20, True, False)
    assert user.status.startswith("Click to add a point")


def test_the_settings_of_fit_apply(opened):
    user = opened("idsvmr gui houses.csv --target price --ignore b -C 2 --kernel linear --stream --window 5")
    settings = user.state.settings
    assert (settings.C, settings.kernel, settings.window) == (2, "linear", 5)
    assert [axis.name for axis in user.scene.columns.numeric] == ["a", "price"]


def write_sales():
    random = np.random.default_rng(0)
    size, town = random.lognormal(3, 1.5, 60), random.choice(list("abc"), 60)
    price = 40 * np.log(size) + 30 * (town == "a") + random.normal(0, 9, 60)
    columns = {"id": range(60), "size": size, "town": town, "trust": random.uniform(0.5, 3, 60)}
    sales = pd.DataFrame(columns | {"dear": (price + random.normal(0, 40, 60) > 140) * 1, "price": price})
    sales.loc[4, "size"], sales.loc[5, "town"] = np.nan, None
    sales.to_csv("sales.csv", index=False)


def assert_same_as_saved(user, path):
    ours, theirs, columns = user.state, load(path).state, user.scene.columns
    assert ours.ids.tolist() == theirs.ids.tolist()
    np.testing.assert_array_equal(ours.X, theirs.X)
    found = columns.target.shown(ours.decisions(ours.X))
    np.testing.assert_allclose(found, theirs.decisions(theirs.X), atol=1e-6)


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--scale range --input id",
        "--scale standard --weight trust",
        "--no-scale --gamma stepped",
        "--column-weight size=0.3 --column-weight town=2 --window 25",
        "--target dear --ignore price --class-weight 1=4",
    ],
)
def test_a_table_and_its_saved_model_open_as_the_model_that_fit_makes(opened, options):
    write_sales()
    assert run(shlex.split(f"fit sales.csv -o sales.svm {options}")) == 0
    for line in (f"idsvmr gui sales.csv {options}", "idsvmr gui sales.svm"):
        user = opened(line)
        assert_same_as_saved(user, "sales.svm")
        assert isinstance(user.state.settings.gamma, float)


def test_a_saved_model_takes_settings_as_retune_does_and_its_scene_keeps_them(opened):
    write_sales()
    options = "-C auto --gamma typical --class-weight 1=4"
    assert run(shlex.split("fit sales.csv -o sales.svm --target dear --ignore price -C 1 --gamma 1")) == 0
    user = opened(f"idsvmr gui sales.svm {options}")
    assert run(shlex.split(f"retune sales.svm {options}")) == 0
    assert_same_as_saved(user, "sales.svm")
    with user.answering("sales"):
        user.press("Ctrl+S")
    assert_same_as_saved(opened("idsvmr gui sales.scene"), "sales.svm")


def test_it_says_what_is_set_aside_and_which_option_has_no_effect(tables, capsys):
    write_sales()
    assert run(shlex.split("gui sales.csv --target dear --epsilon 0.2 --export sales.py")) == 0
    said = capsys.readouterr().err
    assert "--epsilon has no effect on classes." in said
    assert "--input id overrides this." in said


@pytest.mark.parametrize(
    "line",
    [
        line
        for line in re.findall(r"^idsvmr gui[^#\n]*", GUIDE.read_text("utf-8"), re.M)
        if ".gif" not in line
    ],
)
def test_the_guides_commands_open_a_scene(opened, line):
    assert len(opened(line).state.ids)


def test_the_help_and_the_guide_name_every_lesson():
    assert re.split(", | or ", gui._LESSONS) == list(LESSONS)
    assert all(f"`{name}`" in GUIDE.read_text("utf-8") for name in LESSONS)


def test_a_stream_is_exported_to_its_end_and_an_export_may_be_replaced(tables):
    for name in ("last.py", "last.csv") * 2:
        assert run(shlex.split(f"gui houses.csv --stream --window 5 --export {name}")) == 0
    assert runpy.run_path("last.py")["model"].ids_.tolist() == [7, 8, 9, 10, 11]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--lesson nope", "there is no lesson"),
        ("houses.csv --lesson drift", "its own rows"),
        ("missing.csv", "missing.csv"),
        ("houses.csv --target cost", "cost"),
        ("--stream", "only when DATA is a table"),
        ("--export movie.mp4", "--export writes"),
        ("houses.csv --export houses.csv", "an input"),
        ("houses.csv --export readings.csv", "exists"),
        ("houses.csv --export still.gif", "nothing to animate"),
    ],
)
def test_a_mistake_gets_one_line_and_no_window(qapp, tables, capsys, monkeypatch, arguments, cause):
    monkeypatch.delattr(app, "Window")
    assert run(["gui", *arguments.split()]) == 1
    assert cause in capsys.readouterr().err.splitlines()[-1]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_it_says_so(monkeypatch, capsys):
    for name in DISPLAY_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    assert run(["gui"]) == 1
    assert "no display" in capsys.readouterr().err


def test_a_built_wheel_exports_a_lesson_with_no_display(tmp_path, monkeypatch):
    source, site = tmp_path / "source", tmp_path / "site"
    for name in ("idsvmr", "gui", "icons"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site, [name for name in wheel.namelist() if name.startswith("idsvmr_gui")])
    for name in DISPLAY_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    # The library is this copy's, whose solver is already compiled.
    code = "import idsvmr_gui.icons as i, idsvmr.cli as c; print(i.__file__, flush=True); c.main()"
    arguments = "gui", "--lesson", "outlier", "--export", tmp_path / "lesson.gif"
    assert python("-c", code, *arguments, PYTHONPATH=str(site)).startswith(str(site))
    with Image.open(tmp_path / "lesson.gif") as animation:
        assert animation.n_frames > 30
