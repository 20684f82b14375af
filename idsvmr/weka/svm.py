"""IDSVMR and OBSVM: the table model, as Weka sees it."""

import copy
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from idsvmr import storage
from idsvmr.base import SET_NAMES, Floats, Ints, Progress, counted, value_text
from idsvmr.io.table import TableError
from idsvmr.tables.model import TableModel
from idsvmr.tables.rows import TableRows
from idsvmr.tables.scores import SCORES
from idsvmr.weka.header import Header
from idsvmr.weka.model import table_settings
from idsvmr.weka.summaries import Summary, settings_line

_LEAD = 1e-9  # added to the margin of the class that won the vote, so that it is also the likeliest
_WHERE_SETS_LIE = {  # S, E and O
    "regression": ("on the edge of the tube", "outside the tube", "inside the tube"),
    "classification": ("on the margin", "inside the margin, or wrong", "clear of the margin"),
}


class _Scored(NamedTuple):
    """How well a search's choice did in its cross-validation."""

    score: str
    value: float
    naive: float
    rows: int

    def __str__(self) -> str:
        score = SCORES[self.score]
        own, naive = value_text(self.value, 4), value_text(self.naive, 4)
        tuned = f"{score.title} {own} when tuned on {counted(self.rows, 'row')}"
        return f"{tuned}; guessing {score.guess} gave {naive}"


class IncrementalModel:
    def __init__(self, name: str, header: Header, options: Mapping[str, Any]) -> None:
        self.name, self.header, self.options = name, header, options
        self.model = TableModel(**asdict(table_settings(header, options)))
        self._migrations = 0
        self._tuned_at = 0  # how many rows the last search had
        self._scored: _Scored | None = None

    def build(self, rows: TableRows, progress: Progress) -> None:
        self.model.partial_fit(self.header.rows())
        self.add(rows, progress)
        self.model = copy.copy(self.model)  # a copy has no kernel cache: Weka seldom updates what it builds

    def add(self, rows: TableRows, progress: Progress) -> None:
        """Weka's command line builds on no rows and then updates, so -tune cannot be left to `build`.

        It searches whenever the rows have doubled, which costs a stream about twice its last search.
        """
        model, count, scored = self.model, self._tuned_at, self._scored
        if self.options["tune"] and (rows_then := self._count_with(rows)) >= 2 * max(count, 1):
            model, count, scored = self._tuned_for(rows, rows_then, progress) or (model, count, scored)
        with self.updating(progress, model):
            model.partial_fit(rows)
        self.model, self._tuned_at, self._scored = model, count, scored

    def _tuned_for(
        self, rows: TableRows, count: int, progress: Progress
    ) -> tuple[TableModel, int, _Scored] | None:
        """A copy of the model, which stays in case the update is stopped. None if too few rows are usable."""
        from idsvmr.tables.tuning.sampling import usable_rows
        from idsvmr.tables.tuning.search import search

        # The options and not the model's settings, in which an earlier search may have balanced the classes.
        given = replace(table_settings(self.header, self.options), input=self.model.settings.input)
        rows, model = self.model.rows.joined(rows), copy.copy(self.model)
        try:
            usable_rows(rows, given)
        except TableError:  # any other fault in the rows is raised again when they are learned
            return None
        found = search(rows, given, progress=progress)
        with model.progress(progress):
            model.retune(**found.chosen)
        value, naive = found.score.value(found.error), found.score.value(found.baseline)
        return model, count, _Scored(found.score.name, value, naive, found.rows)

    def _count_with(self, rows: TableRows) -> int:
        """How many rows would be learned from, once these were added."""
        weights = np.append(self.model.rows.weights, rows.weights[rows.has_target])
        return int(np.count_nonzero(weights[-(self.model.settings.window or 0) :]))

    @contextmanager
    def updating(self, progress: Progress, model: TableModel | None = None) -> Iterator[TableModel]:
        """The model, for one update whose migrations are counted."""
        model = model or self.model
        with model.progress(progress):
            yield model
        self._migrations += sum(model.report_.migrations.values())

    def predict(self, rows: TableRows, progress: Progress) -> Floats:
        state, X, labels = self.model.state, self.model.table_state.encode(rows), self.header.labels
        if not state.formulation.has_labels:
            return state.predict(X, progress) if state.solutions else np.full(len(rows), np.nan)
        distributions = np.zeros((len(rows), len(labels)))
        places = [labels.index(label) for label in state.classes.tolist()]
        if len(places) > 1:
            decisions = state.decisions(X, progress)
            winners = state.classes.searchsorted(state.formulation.predict(decisions))
            distributions[:, places] = _distributions(decisions, winners, len(places))
        else:
            distributions[:, places] = 1.0
        return distributions

    def snapshot(self) -> bytes:
        record = self.model.to_record()
        record.fields["weka"] = [self._migrations, self._tuned_at, *(self._scored or ())]
        return storage.dumps(record)

    def restore(self, snapshot: bytes) -> None:
        record = storage.loads(snapshot)
        self._migrations, self._tuned_at, *scored = record.fields.pop("weka")
        self._scored = _Scored(*scored) if scored else None
        self.model = TableModel.from_record(record)
        self.header.columns = self.model.rows.columns  # format 1 set identifiers aside, and they stay so

    def measures(self) -> dict[str, float]:
        sizes = {f"measureSizeOf{name}": size for name, size in self.model.table_state.set_sizes.items()}
        settings = {"measureC": self.model.settings.C, "measureGamma": self.model.state.gamma}
        return {**sizes, **settings, "measureMigrations": self._migrations}

    def summary(self) -> Summary | None:
        fitted, state = self.model.table_state, self.model.state
        if not state.weights.any():
            return None
        settings = fitted.problem_settings | {"kernel": state.kernel.name} | state.kernel.settings
        class_weight = settings.pop("class_weight", None)
        facts = {
            "Target": self.header.target,
            "Settings": settings_line(settings, tuned=self._tuned_at > 0),
            "Holds": f"{counted(len(fitted.rows), 'row')} of {counted(fitted.encoder.width, 'input')}",
        }
        task, sizes = state.settings.task, fitted.set_sizes
        if len(state.classes):
            facts["Classes"] = ", ".join(state.classes.tolist())
        if class_weight:
            is_chosen = table_settings(self.header, self.options).class_weight is None
            why = " (chosen since the most accurate model ignored a rare class)" * is_chosen
            facts["Class weights"] = value_text(class_weight, 4) + why
        if self._scored:
            facts["Column weights"] = _weights_text(fitted.settings.column_weights)
            facts["Score"] = str(self._scored)
        sets = [
            f"{size:>9,}  {letter}  {SET_NAMES[letter]:<7}  {place}"
            for (letter, size), place in zip(sizes.items(), _WHERE_SETS_LIE[task], strict=True)
        ]
        return Summary(f"{self.name}: exact incremental support vector {task}", facts, fitted.notes, sets)


def _weights_text(weights: Mapping[str, float]) -> str:
    """A line for each column, heaviest first.

    >>> _weights_text({"age": 0.25, "cement": 1.5}).splitlines(), _weights_text({})
    (['1.5     cement', '0.25    age'], 'all equal')
    """
    ranked = sorted(weights, key=lambda name: -weights[name])
    return "\n".join(f"{value_text(weights[name]):<7} {name}" for name in ranked) or "all equal"


def _distributions(decisions: Floats, winners: Ints, classes: int) -> Floats:
    """A softmax of each class's decision value against its strongest rival.

    With two classes that is a logistic curve of the decision value. With more, a class that beats every
    rival has the only positive margin; where none does, the vote still names the likeliest.
    """
    margins = np.full((len(winners), classes), np.inf)
    for values, (first, second) in zip(decisions.T, combinations(range(classes), 2), strict=True):
        np.minimum(margins[:, first], -values, out=margins[:, first])
        np.minimum(margins[:, second], values, out=margins[:, second])
    top = margins.max(axis=1, keepdims=True)
    margins[np.arange(len(winners)), winners] = top[:, 0] + _LEAD
    shares = np.exp(margins - top)
    return shares / shares.sum(axis=1, keepdims=True)
