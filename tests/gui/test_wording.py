"""The library's notes and errors name the window's fields, or else the command line's flags."""

import re
import shlex
from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtWidgets import QLabel

from idsvmr.base import Message, Option, OptionError
from idsvmr.cli import run
from idsvmr.replay.edits import Edit
from idsvmr.replay.examples import EXAMPLES
from idsvmr_gui.wording import FIELDS

WITH_TOTALS = "name,x,y\na,1,2\nb,2,3\nc,4,7\nd,5,1\nTotal,12,13\n"


def fail(*parts):
    def failing(*_):
        raise OptionError(*parts)

    return failing


def test_an_option_with_no_field_comes_with_a_command_that_works(user):
    Path("sums.csv").write_text(WITH_TOTALS)
    text = user.open("sums.csv").dismiss()
    assert "pass --skip-row 6, or --keep-totals if it is data." in text
    (command,) = re.findall(r"on the command line: idsvmr (.*)", text)
    assert run([*shlex.split(command.replace("FILE", "sums.csv")), "--export", "sums.py"]) == 0


def test_an_option_with_a_field_is_named_by_it(user):
    advice = "name another with ", Option("target"), ", or pass ", Option("task", "classification")
    user.window.files.begin("Learning", fail(*advice))
    assert user.dismiss() == (
        "Learning failed.\n\nName another with the Target field, or pass “classification” in the Task field. "
        "File ▸ Open asks for a table's target, task and inputs."
    )


def test_every_field_that_is_named_is_in_the_dialog(user):
    Path("plain.csv").write_text("x,y\n1,2\n2,3\n4,7\n")
    labels = user.open("plain.csv").dialog().findChildren(QLabel)
    assert set(FIELDS.values()) <= {label.text().replace("&", "") for label in labels}


def test_notes_are_worded_too(user):
    notes = Message("A is stored; ", Option("ignore"), " drops it."), Message("See ", Option("ranges"), ".")
    user.window.files.begin("Learning", lambda _: replace(EXAMPLES["sine"].scene(), notes=notes))
    assert user.wait().status.startswith("A is stored; the Inputs field drops it. File ▸ Open")
    assert user.status.endswith("See --range. Give such options on the command line: idsvmr gui FILE --range")


def test_a_refused_edit_is_worded_too(sine, monkeypatch):
    monkeypatch.setattr(Edit, "apply", fail("too slow; raise ", Option("n_jobs")))
    sine.click(sine.point(0.7, 0.8)).wait()
    assert sine.status.startswith("Nothing changed. too slow; raise --threads. Give such options")


@pytest.mark.parametrize("text", ["a cell holds 1 --2", "it reads --target"])
def test_dashes_in_a_plain_error_bring_no_advice(user, text):
    user.window.files.begin("Learning", fail(text))
    assert user.dismiss() == f"Learning failed.\n\n{text.capitalize()}"
