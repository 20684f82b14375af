"""What the commands say of a model, and of a change to one."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from idsvmr.base.declaring import declarations
from idsvmr.base.text import counted, label_text
from idsvmr.cli.common.terminal import aligned, say
from idsvmr.model.settings import Settings

if TYPE_CHECKING:
    from idsvmr.io.table import Table
    from idsvmr.tables.model import Intake
    from idsvmr.tables.state import TableState

_SETS = {"S": "support", "E": "error", "O": "other"}
_NOT_REPORTED = ("cache_size", "n_jobs")  # they do not affect the model
_MOST_LISTED = 12
_HALF_THE_RANGE = 0.5


def model_facts(held: "TableState") -> dict[str, Any]:
    settings, rows, encoder, state = held
    columns = [
        each._replace(role="keep") if i in encoder.left_out else each for i, each in enumerate(rows.columns)
    ]
    names = {role: [each.name for each in columns if each.role == role] for role in ("input", "key", "keep")}
    return {
        "task": state.settings.task,
        "target": rows.columns[-1].name,
        "classes": state.classes.tolist() if rows.classifies else None,
        "rows": len(rows),
        "next_id": state.next_id,
        "sets": _sizes(state.sets),
        "columns": names["input"],
        "inputs": encoder.width,
        "key": next(iter(names["key"]), None),
        "keep": names["keep"],
        "ignore": settings.ignore,
        **{name: getattr(settings, name) for name in declarations(Settings) if name not in _NOT_REPORTED},
        "epsilon": None if rows.classifies else settings.epsilon,
        "gamma": state.gamma,
        "class_weight": str(settings.class_weight or "") or None,
        "scale": settings.scale,
        "ranges": settings.ranges,
        "notes": model_notes(held),
    }


def model_notes(held: "TableState") -> list[str]:
    """Sentences on what was left out, and on why a model is flat."""
    settings, rows, encoder, _ = held
    flat = []
    if rows and not encoder.needed:
        flat = ["No input column varies, so every prediction is the same."]
    elif settings.scale and not rows.classifies and settings.epsilon >= _HALF_THE_RANGE:
        flat = ["Every prediction is the same: epsilon is a share of the target's range, so try 0.05."]
    return encoder.notes + flat


def model_lines(held: "TableState") -> list[str]:
    facts = model_facts(held)
    tube = (
        f"{facts['epsilon']:g} (±{held.state.settings.epsilon:.4g} in the target)"
        if facts["epsilon"] is not None
        else None
    )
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
            f"{size:,} in {letter} ({_SETS[letter]})" for letter, size in facts["sets"].items()
        ),
        "kernel": ", ".join(
            [facts["kernel"], *(f"{name} {value:.4g}" for name, value in held.state.kernel.settings.items())]
        ),
        "C": f"{facts['C']:g}",
        "epsilon": tube,
        "class weights": facts["class_weight"],
        "fixed ranges": listed(list(facts["ranges"])),
        "scaling": None if facts["scale"] else "off",
    }
    return aligned((name, value) for name, value in shown.items() if value)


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
        "sets_before": _sizes(was),
        "sets": _sizes(now),
        "moves": dict(sorted(moves.items())),
        "notes": [note for note in model_notes(after) if note not in known] + _new_labels(before, after),
    }


def _new_labels(before: "TableState", after: "TableState") -> list[str]:
    """A new label is often an old one misspelt."""
    from idsvmr.io.table import shown

    def labels(held: "TableState") -> dict[int, Any]:
        return held.encoder.labels | ({-1: held.state.classes.tolist()} if held.rows.classifies else {})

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


def intake_facts(intake: "Intake") -> dict[str, int]:
    return {name: count for name, count in intake._asdict().items() if name != "ids"}


def intake_lines(intake: "Intake") -> list[str]:
    sentences = {
        "Skipped {} without a target.": intake.without_target,
        "Skipped {} that the model already holds.": intake.unchanged,
        "Skipped {} from before the window.": intake.too_old,
        "Replaced {} that had changed.": intake.replaced,
    }
    return [sentence.format(counted(count, "row")) for sentence, count in sentences.items() if count]


def say_how_read(table: "Table") -> None:
    """Pass on what the reader decided, apart from the file's format."""
    say(*(note for note in table.notes if not note.startswith("Read as")))


def listed(texts: Sequence[str]) -> str:
    more = f" and {len(texts) - _MOST_LISTED:,} more" if len(texts) > _MOST_LISTED else ""
    return ", ".join(texts[:_MOST_LISTED]) + more


def _sizes(sets: Any) -> dict[str, int]:
    return {letter: int((sets == letter).sum()) for letter in _SETS}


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
