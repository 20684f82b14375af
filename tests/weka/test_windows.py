"""Weka's real windows, on a virtual screen."""

import subprocess
import sys
from pathlib import Path

import pytest

from idsvmr.weka import windows
from tests.support.processes import ROOT
from tests.weka.support import frame_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the virtual screen is X11's")


def test_the_experimenter_and_the_explorer(idsvmr, monkeypatch):
    opened = []
    monkeypatch.setattr(windows, "show", lambda window, file: opened.append(file))
    frame_for("IDSVMR").drop(columns="shade").to_csv("my data.csv", index=False)
    idsvmr("weka", "experimenter", "my data.csv", "--learner", "SMOreg", "--runs", 1, "--folds", 2)
    data = Path("weka-experiment/data/my data.arff").absolute()
    command = ["xvfb-run", "-a", sys.executable, "-m", "tests.weka.clicking", *opened, data]
    shown = subprocess.check_output(command, cwd=ROOT, encoding="utf-8", timeout=400)
    assert "There were 0 errors" in shown
    assert "(1) functions.IDSVMR" in shown
    assert "(2) functions.SMOreg" in shown
    assert "120 rows of 2 inputs" in shown
    assert "Correlation coefficient" in shown


def test_without_a_screen(idsvmr, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    assert "need a screen" in idsvmr("weka", "explorer", code=1).err
