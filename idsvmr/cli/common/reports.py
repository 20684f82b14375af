"""What the commands say of a model, and of a change to one."""

from collections import Counter
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any

from idsvmr.base.declaring import declarations
from idsvmr.base.text import counted, label_text
from idsvmr.cli.common.terminal import aligned, report, say
from idsvmr.model.settings import Settings

if TYPE_CHECKING:
    from idsvmr.io.table import Table
    from idsvmr.tables.model import BatchOutcome, TableModel
    from idsvmr.tables.state import TableState

_NOT_REPORTED = ("cache_size", "n_jobs")  # they do not affect the model
_MOST_LISTED = 12
_HALF_THE_RANGE = 0.5  # an epsilon from which the tube holds every row
_HEADINGS = {"class_weight": "class weights"}  # for settings that are not shown under their own name


def model_facts(fitted: "TableState") -> dict[str, Any]:
    settings, rows, encoder, state = fitted
    columns = [
        each._replace(role="keep") if i in encoder.left_out else each for i, each in enumerate(rows.columns)
    ]
    names = {role: [each.name for each in columns if each.role == role] for role in ("input", "key", "keep")}
    own = {name: getattr(settings, name) for name in state.settings.parameters}  # those of this task
    return {
        "task": state.settings.task,
        "target": rows.columns[-1].name,
        "classes": state.classes.tolist() if state.formulation.has_labels else None,
        "rows": len(rows),
        "next_id": state.next_id,
        "sets": fitted.set_sizes,
        "columns": names["input"],
        "inputs": encoder.width,
        "key": next(iter(names["key"]), None),
        "keep": names["keep"],
        "ignore": settings.ignore,
        **{name: own.get(name) for name in declarations(Settings) if name not in _NOT_REPORTED},
        "gamma": state.gamma,
        "class_weight": str(own.get("class_weight") or "") or None,
        "scale": settings.scale,
        "ranges": settings.ranges,
        "notes": model_notes(fitted),
    }


def model_notes(fitted: "TableState") -> list[str]:
    """Sentences on what was left out, and on why a model is flat."""
    settings, rows, encoder, _ = fitted
    flat = []
    if rows and not encoder.needed:
        flat = ["No input column varies, so every prediction is the same."]
    elif settings.scale and fitted.problem_settings.get("epsilon", 0) >= _HALF_THE_RANGE:
        flat = ["Every prediction is the same: epsilon is a share of the target's range, so try 0.05."]
    return encoder.notes + flat


def model_lines(fitted: "TableState") -> list[str]:
    from idsvmr.base.plots import SETS

    facts, kernel = model_facts(fitted), fitted.state.kernel
    settings = {
        _HEADINGS.get(name, name): f"{value:g}" if isinstance(value, Real) else str(value)
        for name, value in fitted.problem_settings.items()
    }
    if "epsilon" in settings:
        settings["epsilon"] += f" (±{fitted.state.settings.epsilon:.4g} in the target)"
    shown = {
        "task": facts["task"],
        "target": facts["target"],
        "classes": listed([label_text(label) for label in facts["classes"] or ()]),
        "columns": facts["columns"] and f"{listed(facts['columns'])} ({counted(facts['inputs'], 'input')})",
        "key": facts["key"],
        "kept": listed(facts["keep"]),
        "ignored": listed(facts["ignore"]),
        "rows": f"{facts['rows']:,}" + (f" of at most {facts['window']:,}" if facts["window"] else ""),
        "sets": ", ".join(
            f"{size:,} in {letter} ({SETS[letter].name})" for letter, size in facts["sets"].items()
        ),
        "kernel": ", ".join(
            [kernel.name, *(f"{name} {value:.4g}" for name, value in kernel.settings.items())]
        ),
        **settings,
        "fixed ranges": listed(list(facts["ranges"])),
        "scaling": None if facts["scale"] else "off",
    }
    return aligned((name, value) for name, value in shown.items() if value)


def report_new_model(
    model: "TableModel", notes: list[str], as_json: bool, lines: Sequence[str] = (), **more: Any
) -> None:
    """Describe a model that was just fitted, with the command's own ``lines``, facts and ``notes``."""
    fitted, outcome = model.table_state, model.outcome_
    notes = model_notes(fitted) + notes
    facts = model_facts(fitted) | outcome_facts(outcome) | more | {"notes": notes}
    report(facts, [*model_lines(fitted), *outcome_lines(outcome), *lines, *notes], as_json)


def change_facts(before: "TableState", after: "TableState") -> dict[str, Any]:
    import numpy as np

    old, new = before.state, after.state
    known = model_notes(before)
    was, now = old.sets, new.sets
    stayed, came = np.isin(old.ids, new.ids), ~np.isin(new.ids, old.ids)
    moves = Counter(
        f"{a}->{b}" for a, b in zip(was[stayed].tolist(), now[~came].tolist(), strict=True) if a != b
    )
    return {
        "added": new.ids[came].tolist(),
        "forgotten": old.ids[~stayed].tolist(),
        "rows": len(now),
        "sets_before": before.set_sizes,
        "sets": after.set_sizes,
        "moves": dict(sorted(moves.items())),
        "notes": [note for note in model_notes(after) if note not in known] + _new_labels(before, after),
    }


def _new_labels(before: "TableState", after: "TableState") -> list[str]:
    """A new label is often an old one misspelt."""
    from idsvmr.io.table import shown

    def labels(fitted: "TableState") -> dict[int, Any]:
        return fitted.encoder.labels | {-1: fitted.state.classes.tolist()}

    old = labels(before)
    new = {i: sorted(set(each) - set(old[i])) for i, each in labels(after).items() if old.get(i)}
    return [
        f"New in column {shown(after.rows.columns[i].name)}: {listed([shown(label_text(x)) for x in each])}."
        for i, each in new.items()
        if each
    ]


def change_lines(facts: dict[str, Any]) -> list[str]:
    lines = [
        f"{verb.capitalize()} {counted(len(ids), 'row')}: id{'s' * (len(ids) > 1)} {_runs(ids)}."
        for verb, ids in (("added", facts["added"]), ("forgot", facts["forgotten"]))
        if ids
    ]
    sets = (
        f"{letter} {size:,}" if size == was else f"{letter} {was:,} -> {size:,}"
        for (letter, size), was in zip(facts["sets"].items(), facts["sets_before"].values(), strict=True)
    )
    lines.append(f"The model holds {counted(facts['rows'], 'row')}: {', '.join(sets)}.")
    if moves := [f"{count:,} from {move.replace('->', ' to ')}" for move, count in facts["moves"].items()]:
        lines.append(f"Rows that changed set: {', '.join(moves)}.")
    return lines + facts["notes"]


def outcome_facts(outcome: "BatchOutcome") -> dict[str, int]:
    return {name: count for name, count in outcome._asdict().items() if name != "ids"}


def outcome_lines(outcome: "BatchOutcome") -> list[str]:
    sentences = {
        "Skipped {} without a target.": outcome.without_target,
        "Skipped {} that the model already holds.": outcome.unchanged,
        "Skipped {} from before the window.": outcome.too_old,
        "Replaced {} that had changed.": outcome.replaced,
    }
    return [sentence.format(counted(count, "row")) for sentence, count in sentences.items() if count]


def say_how_read(table: "Table") -> None:
    """Pass on what the reader decided, apart from the file's format."""
    say(*(note for note in table.notes if not note.startswith("Read as")))


def listed(texts: Sequence[str]) -> str:
    more = f" and {len(texts) - _MOST_LISTED:,} more" if len(texts) > _MOST_LISTED else ""
    return ", ".join(texts[:_MOST_LISTED]) + more


def _runs(ids: Iterable[int]) -> str:
    """
    >>> _runs([3, 7, 8, 9])
    '3, 7-9'
    """
    runs: list[list[int]] = []
    for each in ids:
        if runs and runs[-1][1] == each - 1:
            runs[-1][1] = each
        else:
            runs.append([each, each])
    return listed([f"{first}-{last}" if first < last else str(first) for first, last in runs])
