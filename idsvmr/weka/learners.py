"""Which learners an experiment compares. Either every one is tuned, or none is."""

from collections.abc import Sequence
from typing import Any

from idsvmr.base import Option
from idsvmr.tables.settings import Task
from idsvmr.weka.java import WekaError, message_of

_FUNCTIONS = "weka.classifiers.functions."
_STANDARD = {
    "regression": ("IDSVMR", "BatchSVR", "BatchSVR -nu 0.5", "MultilayerPerceptron", "FAMR", "BAR"),
    "classification": ("OBSVM", "SMO", "MultilayerPerceptron"),
}
# Weka's own learners have no -tune. CVParameterSelection searches these: option, from, to, steps.
_SEARCHES = {
    "MultilayerPerceptron": ("H 2 10 3", "L 0.05 0.3 2"),
    "SMO": ("C 0.5 20 5",),
    "SMOreg": ("C 0.5 20 5",),
}
# What an experiment by the paper's protocol gives our support vector machines, where they have the option.
_PAPERS_OPTIONS = {"-scale": "range", "-C": "6", "-gamma": "root", "-epsilon": "0.01"}
_MACHINES = [_FUNCTIONS + name for name in ("IDSVMR", "OBSVM", "BatchSVR")]
_TUNERS = ("CVParameterSelection", "GridSearch", "MultiSearch")


def compared_learners(task: Task, specs: Sequence[str], tune: bool, paper: bool = False) -> list[Any]:
    """Our learner, then those specified, or else the standard rivals. Each is a Java object."""
    standard = [_FUNCTIONS + spec for spec in _STANDARD[task]]
    learners = [learner_of(spec, paper) for spec in (standard[:1] + list(specs) if specs else standard)]
    for learner in learners:
        _check_suits(learner, task)
    if tune:
        learners = [_tuned(learner) for learner in learners]
    return list({spec_of(learner): learner for learner in learners}.values())


def name_of(learner: Any) -> str:
    return learner.getClass().getSimpleName()


def spec_of(learner: Any) -> str:
    from jpype import JClass

    return JClass("weka.core.Utils").toCommandLine(learner)


def learner_of(spec: str, paper: bool = False) -> Any:
    """Weka completes a short name, such as SMOreg or trees.M5P."""
    from jpype import JClass, JException

    try:
        if not (words := list(JClass("weka.core.Utils").splitOptions(spec))):
            raise WekaError(Option("learner"), " takes a Weka learner's name, and then its options")
        learner = JClass("weka.classifiers.AbstractClassifier").forName(words[0], words[1:])
        if paper:
            _give_papers_options(learner, words[1:])
        return learner
    except JClass("java.lang.ClassNotFoundException"):
        raise WekaError(Option("learner"), f" {spec!r}: Weka has no learner of that name") from None
    except JException as error:
        raise WekaError(Option("learner"), f" {spec!r}: {message_of(error)}") from None


def _give_papers_options(learner: Any, typed: list[str]) -> None:
    """Those that were not typed. A meta-learner hands the words after -- to the learner inside it."""
    if learner.getClass().getName() in _MACHINES:
        untyped = set(learner.getOptions()) - set(typed)
        added = [word for flag, value in _PAPERS_OPTIONS.items() if flag in untyped for word in (flag, value)]
        learner.setOptions([*added, *typed])
    elif hasattr(learner, "getClassifier") and hasattr(learner, "setClassifier"):
        inner = learner.getClassifier()
        _give_papers_options(inner, typed[typed.index("--") + 1 :] if "--" in typed else [])


def _check_suits(learner: Any, task: Task) -> None:
    """Weka would find out only once the learners before this one had run."""
    from jpype import JClass

    kinds = JClass("weka.core.Capabilities$Capability")
    wanted = {"regression": kinds.NUMERIC_CLASS, "classification": kinds.BINARY_CLASS}[task]
    if not learner.getCapabilities().handles(wanted):
        raise WekaError(f"{name_of(learner)} cannot do {task}, which is what the data's target calls for")


def _tuned(learner: Any) -> Any:
    name = name_of(learner)
    if hasattr(learner, "setTune"):
        learner.setTune(True)
    elif name in _SEARCHES:
        search = learner_of("weka.classifiers.meta.CVParameterSelection")
        search.setClassifier(learner)
        for parameter in _SEARCHES[name]:
            search.addCVParameter(parameter)
        return search
    elif name not in _TUNERS:
        search = f'CVParameterSelection -P "OPTION FROM TO STEPS" -W {learner.getClass().getName()}'
        cause = f" has no search for {name}, so the comparison would be unfair: leave out "
        raise WekaError(
            Option("tune"), cause, Option("tune"), ", or give ", Option("learner"), f" '{search}'"
        )
    return learner
