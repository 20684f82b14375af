import doctest
import re
import shlex
import shutil

import pytest

from idsvmr.cli import COMMANDS
from tests.support.processes import ROOT

DOCS = ROOT / "docs"


def text_of(*pages):
    return "".join((DOCS / page).read_text(encoding="utf-8") for page in pages)


@pytest.mark.parametrize("page", ["tutorial.md", "tuning.md"])
def test_a_pages_commands_print_what_it_shows(idsvmr, tmp_path, page):
    shutil.copytree(DOCS / "tutorial", tmp_path, dirs_exist_ok=True)
    steps = re.findall(r"^\$ idsvmr (.*)\n((?:(?![$`]).*\n)*)", text_of(page), re.MULTILINE)
    assert len(steps) == text_of(page).count("$ idsvmr") > 0
    for line, shown in steps:
        command, redirected, _ = line.partition(">")
        result = idsvmr(*shlex.split(command))
        printed = re.sub("Compiling the solver.*\n", "", result.err) + ("" if redirected else result.out)
        assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed


@pytest.mark.parametrize("page", ["tables.md", "tuning.md", "papers.md"])
def test_a_pages_examples_print_what_it_shows(monkeypatch, page):
    monkeypatch.chdir(DOCS / "tutorial")
    results = doctest.testfile(str(DOCS / page), module_relative=False, encoding="utf-8")
    assert results.failed == 0 < results.attempted


def test_the_reference_and_the_help_have_the_same_options(idsvmr):
    def options(text):
        return set(re.findall(r"(?<![\w-])--[a-z][\w-]+", text)) - {"--output"}

    commands = COMMANDS[COMMANDS.index("inspect") : COMMANDS.index("stream") + 1]
    helps = "".join(idsvmr(command, "--help").out for command in commands)
    assert options(text_of("command-line.md", "files.md")) == options(helps)
