"""Weka's own conformance checks. They report by printing, so their output is read."""

import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from jpype import JClass

from idsvmr.baselines import BAR, FAMR
from idsvmr.tables.settings import AUTO_C, ScaleName, TableSettings
from idsvmr.weka.installation import JAR
from idsvmr.weka.java import WekaError
from tests.weka.support import ALL, distributions, learner, trained

ROOT = Path(__file__).parents[2]
# Without a single input value the exact regression is the targets' median, which the check scores against
# their mean. SMOreg passes by predicting the middle of their range, which LIBSVM does not do either.
NO_INPUTS = "100% missing predictor values (numeric class, numeric & nominal predictors)"
USER_OPTIONS = {
    "IDSVMR": "-C 2.5 -epsilon 0.2 -gamma 0.5 -kernel poly -degree 2 -coef0 1.0 -window 50 -no-scale -tune",
    "OBSVM": "-C 2.5 -class-weight a=2,b=3 -gamma scale -kernel linear -scale range -window 50",
    "FAMR": "-rho-a 0.5 -rho-b 0.6 -rho-ab 1.0 -beta 0.5 -tune",
    "BAR": "-s-a 0.1 -s-b 0.2 -initial-share 0.3 -p-min 0.1",
    "BatchSVR": "-nu 0.5 -C 1.0 -scale standard",
}


def output_of(check):
    system, captured = JClass("java.lang.System"), JClass("java.io.ByteArrayOutputStream")()
    console = system.out
    system.setOut(JClass("java.io.PrintStream")(captured))
    try:
        check.doTests()
    finally:
        system.setOut(console)
    return str(captured.toString())


def checker(name):
    check = JClass("weka.classifiers.CheckClassifier")()
    check.setClassifier(learner(name))
    return check


def answers(name):
    """A question lists every kind of input that the learner takes, and ours take dates too."""
    lines = [line.replace(" & date", "").partition("...") for line in output_of(checker(name)).splitlines()]
    return {question: answer for question, _, answer in lines if answer and "(date class" not in question}


@pytest.mark.parametrize(("name", "peer"), [("IDSVMR", "SMOreg"), ("OBSVM", "SMO")])
def test_ours_answer_yes_wherever_wekas_do(name, peer):
    ours, theirs = answers(name), answers(peer)
    wanted = [question for question, answer in theirs.items() if answer == "yes"]
    wanted += [
        "updateable classifier",
        next(each for each in ours if each.startswith("incremental training")),
    ]
    assert len(wanted) > 14
    others = {question: ours[question] for question in wanted if ours[question] != "yes"}
    assert others == ({NO_INPUTS: "warning: performs worse than ZeroR"} if name == "IDSVMR" else {})


@pytest.mark.parametrize("name", ["IDSVMR", "OBSVM", "BatchSVR"])
def test_tuning_fails_no_further_check(name):
    plain, tuned = answers(name), answers(f"{name} -tune")
    assert [each for each, answer in tuned.items() if answer != plain[each] and answer.startswith("no")] == []
    assert tuned.keys() == plain.keys()


def test_without_input_values_we_agree_with_libsvm():
    frame = pd.DataFrame({"x": np.nan, "y": [0.0, 1, 2, 3, 20]})
    predictions = [distributions(trained(name, frame), frame[:1]).item() for name in ("IDSVMR", "BatchSVR")]
    assert predictions == pytest.approx([2, 2], abs=1e-6)


@pytest.mark.parametrize("name", ["FAMR", "BAR", "BatchSVR"])
def test_baselines_fail_no_check(name):
    given = answers(name)
    assert given["basic predict (numeric class, numeric predictors)"] == "yes"
    passed = ("yes", "no (OK error message)", "warning: performs worse than ZeroR")
    assert [each for each, answer in given.items() if "(" in each and answer not in passed] == []


@pytest.mark.parametrize("name", ALL)
def test_options_and_their_editor(name):
    options, editor = JClass("weka.core.CheckOptionHandler")(), JClass("weka.core.CheckGOE")()
    options.setOptionHandler(learner(name))
    options.setUserOptions(USER_OPTIONS[name].split())
    editor.setObject(learner(name))
    for check in (options, editor):
        output = output_of(check)
        assert check.getSuccess(), output
        assert set(re.findall(r"\.\.\.(\w+)", output)) == {"yes"}


@pytest.mark.parametrize("name", ALL)
def test_defaults_are_pythons(name):
    model = learner(name)
    expected = {"FAMR": FAMR().get_params(), "BAR": BAR().get_params()}.get(name)
    ours = TableSettings().for_task("classification" if name == "OBSVM" else "regression")
    expected = expected or vars(ours) | {"window": 0, "nu": 0, "class_weight": ours.class_weight or "none"}
    words, help_ = list(model.getOptions()), {each.name(): each.description() for each in model.listOptions()}
    for flag, word in zip(words[::2], words[1::2], strict=True):
        default = expected[flag[1:].replace("-", "_")]
        assert word == default if isinstance(default, str) else float(word) == default
        if flag == "-C":
            default = "{regression:g}, or {classification:g} for a nominal class".format(**AUTO_C)
        assert f"(default {str(default).removesuffix('.0')})" in help_[flag[1:]]


def test_java_offers_pythons_scalings():
    assert tuple(map(str, learner("IDSVMR").getScale().getClass().getEnumConstants())) == get_args(ScaleName)


@pytest.mark.parametrize(
    "options", ["-C 1,5", "-kernel sigmoid", "-degree 2.5", "-window many", "-sigma 1", "-scale log"]
)
def test_an_unreadable_option_is_refused(options):
    with pytest.raises(WekaError, match=f": .*{options.split()[0]}"):
        learner(f"IDSVMR {options}")


def test_the_package_has_the_projects_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert learner("IDSVMR").getRevision() == project["version"]


def test_the_committed_jar_is_built_from_the_sources(tmp_path):
    subprocess.run([sys.executable, ROOT / "weka_package" / "build.py", tmp_path / "fresh.jar"], check=True)
    with zipfile.ZipFile(JAR) as old, zipfile.ZipFile(tmp_path / "fresh.jar") as new:
        same_compiler = old.comment == new.comment  # each release of javac writes other bytes
        names = [name for name in new.namelist() if same_compiler or not name.endswith(".class")]
        assert old.namelist() == new.namelist()
        assert [name for name in names if old.read(name) != new.read(name)] == [], "run make jar"
