"""What the commands say of a model, and of a change to one."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

from idsvmr.base import SET_NAMES, counted, declarations, label_text, shown, value_text
from idsvmr.cli.common.terminal import aligned, report, say
from idsvmr.settings import RESOURCES, Settings

if TYPE_CHECKING:
    from idsvmr.io.table import Table
    from idsvmr.tables.model import TableModel
    from idsvmr.tables.state import TableState

_MOST_LISTED = 12  # names, labels or runs of ids in one line
_HALF_THE_RANGE = 0.5  # an epsilon from which the tube holds every row
_OUTCOMES = {  # for each count in a `BatchOutcome`
    "without_target": "Skipped {} without a target.",
    "unchanged": "Skipped {} that the model already holds.",
    "too_old": "Skipped {} from before the window.",
    "replaced": "Replaced {} that had changed.",
}
_HEADINGS = {"class_weight": "class weights"}  # for settings that are not shown under their own name


def report_model(
    fitted: "TableState", as_json: bool, *lines: str, notes: Iterable[str] = (), **more: Any
) -> None:
    """Describe a model. ``lines``, ``notes`` and the facts in ``more`` are the command's own."""
    facts, notes = _model_facts(fitted), [*_model_notes(fitted), *notes]
    report(facts | {"notes": notes} | more, [*_model_lines(fitted, facts), *lines, *notes], as_json)


def _model_facts(fitted: "TableState") -> dict[str, Any]:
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
        **{name: own.get(name) for name in declarations(Settings) if name not in RESOURCES},
        "gamma": state.gamma,
        "class_weight": str(own.get("class_weight") or "") or None,
        "scale": settings.scale,
        "ranges": settings.ranges,
    }


def _model_notes(fitted: "TableState") -> list[str]:
    """Sentences on what was left out, and on why a model is flat."""
    settings, rows, encoder, _ = fitted
    flat = []
    if rows and not encoder.needed:
        flat = ["No input column varies, so every prediction is the same."]
    elif settings.scale and fitted.problem_settings.get("epsilon", 0) >= _HALF_THE_RANGE:
        flat = ["Every prediction is the same: epsilon is a share of the target's range, so try 0.05."]
    return encoder.notes + flat


def _model_lines(fitted: "TableState", facts: dict[str, Any]) -> list[str]:
    kernel = fitted.state.kernel
    settings = {_HEADINGS.get(name, name): value_text(it) for name, it in fitted.problem_settings.items()}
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
        "sets": ", ".join(f"{n:,} in {letter} ({SET_NAMES[letter]})" for letter, n in facts["sets"].items()),
        "kernel": ", ".join([kernel.name, *(f"{name} {it:.4g}" for name, it in kernel.settings.items())]),
        **settings,
        "fixed ranges": listed(list(facts["ranges"])),
        "scaling": None if facts["scale"] else "off",
    }
    return aligned((name, value) for name, value in shown.items() if value)


def report_change(before: "TableState", after: "TableState", as_json: bool, *lines: str, **more: Any) -> None:
    """Say which rows came, went and changed set. ``lines`` and ``more`` are the command's own."""
    import numpy as np

    old, new = before.state, after.state
    stayed, came = np.isin(old.ids, new.ids), ~np.isin(new.ids, old.ids)
    added, forgotten = new.ids[came].tolist(), old.ids[~stayed].tolist()
    pairs = zip(old.sets[stayed].tolist(), new.sets[~came].tolist(), strict=True)
    moves = Counter(sorted(f"{a}->{b}" for a, b in pairs if a != b))
    was, now, known = before.set_sizes, after.set_sizes, _model_notes(before)
    notes = [note for note in _model_notes(after) if note not in known] + _new_labels(before, after)

    text = list(lines)
    for verb, ids in (("Added", added), ("Forgot", forgotten)):
        if ids:
            text.append(f"{verb} {counted(len(ids), 'row')}: id{'s' * (len(ids) > 1)} {_runs(ids)}.")
    sets = (f"{s} {now[s]:,}" if now[s] == was[s] else f"{s} {was[s]:,} -> {now[s]:,}" for s in now)
    text.append(f"The model holds {counted(len(after.rows), 'row')}: {', '.join(sets)}.")
    if changed := [f"{count:,} from {move.replace('->', ' to ')}" for move, count in moves.items()]:
        text.append(f"Rows that changed set: {', '.join(changed)}.")
    facts = {"added": added, "forgotten": forgotten, "rows": len(after.rows), "sets_before": was, "sets": now}
    report(facts | {"moves": moves, "notes": notes} | more, text + notes, as_json)


def _new_labels(before: "TableState", after: "TableState") -> list[str]:
    """A new label is often an old one misspelt."""

    def labels(fitted: "TableState") -> dict[int, Any]:
        return fitted.encoder.labels | {-1: fitted.state.classes.tolist()}

    old = labels(before)
    new = {i: sorted(set(each) - set(old[i])) for i, each in labels(after).items() if old.get(i)}
    return [
        f"New in column {shown(after.rows.columns[i].name)}: {listed([shown(label_text(x)) for x in each])}."
        for i, each in new.items()
        if each
    ]


def outcome_of(model: "TableModel") -> tuple[dict[str, int], list[str]]:
    """Facts and lines on the rows that the last fit or add skipped or replaced."""
    counts = {name: getattr(model.outcome_, name) for name in _OUTCOMES}
    return counts, [_OUTCOMES[name].format(counted(count, "row")) for name, count in counts.items() if count]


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
    runs = ([each for _, each in run] for _, run in groupby(enumerate(ids), lambda pair: pair[1] - pair[0]))
    return listed([f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs])
