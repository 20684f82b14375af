"""Set up, run and analyse a Weka experiment, through python-weka-wrapper3. Java must have been started."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from time import sleep
from typing import Any, Protocol

from idsvmr.base import Progress
from idsvmr.io.table import Table
from idsvmr.tables.settings import Task
from idsvmr.weka import datasets, java
from idsvmr.weka.java import WekaError
from idsvmr.weka.learners import compared_learners, name_of

_PAPER_TRAINING_PERCENT = 66.0
_TABLE_FORMAT = (
    "-mean-prec 4 -print-row-names -row-name-width 20 -print-col-names -enum-col-names -mean-width 10"
)
_MEASURES = {
    "regression": ("Root_mean_squared_error", "Mean_absolute_error", "Elapsed_Time_training"),
    "classification": ("Percent_correct", "Elapsed_Time_training"),
}


class Plan(Protocol):
    learner: list[str] | None  #: as on Weka's command line; by default the standard rivals
    tune: bool
    paper: bool  #: shuffled 66% splits in place of cross-validation, a scaled target, and range scaling
    runs: int
    folds: int


class Experiment:
    """An experiment whose data, settings and results are kept in one folder. Targets are the last columns."""

    def __init__(self, tables: Mapping[str, Table], plan: Plan, folder: Path) -> None:
        self.task = _shared_task(tables)
        self.learners = compared_learners(self.task, plan.learner or (), plan.tune, plan.paper)
        folder = folder.absolute()
        self.file, self.results = folder / "experiment.exp", folder / "results.arff"
        self._log = folder / "weka.log"
        self._names = list(tables)
        (folder / "data").mkdir(parents=True)
        paths = [folder / "data" / f"{name}.arff" for name in tables]
        for path, table in zip(paths, tables.values(), strict=True):
            scaled = plan.paper and self.task == "regression"
            frame = datasets.with_scaled_target(table.frame) if scaled else table.frame
            datasets.write_arff(path, replace(table, frame=frame))
        with java.printing_to(self._log):
            self._wrapper = self._set_up(plan, paths)
        self._wrapper.save(str(self.file), self._wrapper)
        self._steps = plan.runs * len(paths) * len(self.learners)

    def _set_up(self, plan: Plan, paths: Sequence[Path]) -> Any:
        from weka.classifiers import Classifier
        from weka.experiments import SimpleCrossValidationExperiment, SimpleRandomSplitExperiment

        shared = {
            "datasets": [str(path) for path in paths],
            "classifiers": [Classifier(jobject=learner) for learner in self.learners],
            "classification": self.task == "classification",
            "runs": plan.runs,
            "result": str(self.results),
        }
        if plan.paper:
            wrapper = SimpleRandomSplitExperiment(percentage=_PAPER_TRAINING_PERCENT, **shared)
        else:
            wrapper = SimpleCrossValidationExperiment(folds=plan.folds, **shared)
        wrapper.setup()
        return wrapper

    def run(self, progress: Progress) -> None:
        """Step through it, because Weka's own loop prints a learner's failure and goes on without it."""
        from jpype import JException

        experiment, stage = self._wrapper.jobject, "the experiment"
        with java.printing_to(self._log):
            try:
                experiment.initialize()
                for step in range(self._steps):
                    learner = self.learners[experiment.getCurrentPropertyNumber()]
                    stage = f"{name_of(learner)} on {self._names[experiment.getCurrentDatasetNumber()]}"
                    progress(stage, step / self._steps)
                    experiment.nextIteration()
            except JException as error:
                sleep(0.1)  # Ctrl-C stops Java with an error first, and reaches Python a moment later
                raise WekaError(f"{stage}: {java.message_of(error)}") from None
            finally:
                experiment.postProcess()

    def comparisons(self) -> Iterator[str]:
        """Weka's corrected paired t-test of each learner against the first, a table for each measure."""
        from weka.core.converters import load_any_file
        from weka.experiments import ResultMatrix, Tester

        results = load_any_file(str(self.results))
        schemes = results.attribute_by_name("Key_Scheme")
        for scheme in schemes.values:  # so that each column is headed by more than "functions"
            results.jobject.renameAttributeValue(schemes.jobject, scheme, scheme.rpartition(".")[2])
        tester = Tester()
        tester.instances, tester.resultmatrix = results, ResultMatrix(options=_TABLE_FORMAT.split())
        tester.init_columns()
        for measure in _MEASURES[self.task]:
            table = tester.multi_resultset_full(0, results.attribute_by_name(measure).index)
            heads, _, body = table.partition("Key:")[0].strip().partition("\n")
            # Blank the options, which Weka cuts short.
            heads = re.sub(r"'[^(|]*", lambda options: " " * len(options[0]), heads)
            yield f"{measure.replace('_', ' ')}\n\n{heads.rstrip()}\n{body}\n"


def _shared_task(tables: Mapping[str, Table]) -> Task:
    tasks: dict[Task, str] = {}
    for name, table in tables.items():
        tasks["regression" if table.frame.iloc[:, -1].dtype.kind == "f" else "classification"] = name
    if len(tasks) > 1:
        raise WekaError(
            f"{tasks['regression']} has a numeric target and {tasks['classification']} a nominal one, "
            "but an experiment takes one kind; run two"
        )
    return next(iter(tasks))
