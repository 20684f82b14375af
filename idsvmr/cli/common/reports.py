"""What the commands say of a model, and of a change to one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

from idsvmr.base import SET_NAMES, counted, declarations, label_text, shown, value_text
from idsvmr.cli.common.flags import flag
from idsvmr.cli.common.terminal import aligned, report, say
from idsvmr.settings import RESOURCES, Settings

if TYPE_CHECKING:
    from idsvmr.io.table import Table
    from idsvmr.tables.model import TableModel
    from idsvmr.tables.state import TableState

_MOST_LISTED = 12  # names, labels or runs of ids in one line
_OUTCOMES = {  # for each count in a `BatchOutcome`
    "without_target": "Skipped {} without a target.",
    "unchanged": "Skipped {} that the model already holds.",
    "too_old": "Skipped {} from before the window.",
    "replaced": "Replaced {} that had changed.",
}
_HEADINGS = {"class_weight": "class weights"}  # for settings that are not shown under their own name


def report_model(
    fitted: "TableState",
    as_json: bool,
    *lines: str,
    notes: Iterable[str] = (),
    verdict: Sequence[str] = (),
    **more: Any,
) -> None:
    """Describe a model. The rest is the command's own: ``more`` has facts, and ``verdict`` the last lines."""
    facts, notes = _model_facts(fitted), [*fitted.notes, *notes]
    text = [*_model_lines(fitted, facts), *lines, *notes, *[""] * bool(verdict), *verdict]
    report(facts | {"notes": [*notes, *verdict]} | more, text, as_json)


def _model_facts(fitted: "TableState") -> dict[str, Any]:
    from idsvmr.tables.rows import SET_ASIDE

    settings, rows, encoder, state = fitted
    names = defaultdict(list)
    for i, (name, _, role) in enumerate(rows.columns):
        has_no_input = i in encoder.labellings and not encoder.labellings[i].labels
        names["aside" if role in SET_ASIDE or has_no_input else role].append(name)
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
        "set_aside": names["aside"],
        "weight": next(iter(names["weight"]), None),
        "ignore": settings.ignore,
        **{name: own.get(name) for name in declarations(Settings) if name not in RESOURCES},
        "gamma": state.gamma,
        "class_weight": str(own.get("class_weight") or "") or None,
        "scale": settings.scale,
        "ranges": settings.ranges,
        "column_weights": settings.column_weights,
    }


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
        "set aside": listed(facts["set_aside"]),
        "row weights": facts["weight"],
        "ignored": listed(facts["ignore"]),
        "rows": f"{facts['rows']:,}" + (f" of at most {facts['window']:,}" if facts["window"] else ""),
        "sets": ", ".join(f"{n:,} in {letter} ({SET_NAMES[letter]})" for letter, n in facts["sets"].items()),
        "kernel": ", ".join([kernel.name, *(f"{name} {it:.4g}" for name, it in kernel.settings.items())]),
        **settings,
        "fixed ranges": listed(list(facts["ranges"])),
        "scaling": None if facts["scale"] == "robust" else facts["scale"] or "off",
        "column weights": listed([f"{name} {weight:g}" for name, weight in facts["column_weights"].items()]),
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
    was, now, known = before.set_sizes, after.set_sizes, before.notes
    notes = [note for note in after.notes if note not in known] + _new_labels(before, after)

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
        known = {i: each.labels for i, each in fitted.encoder.labellings.items() if not each.left_out}
        return known | {-1: fitted.state.classes.tolist()}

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


def score_text(value: float, is_share: bool = False) -> str:
    """
    >>> score_text(1.62817), score_text(51234.5), score_text(0.9533, True)
    ('1.628', '51,234', '95.3%')
    """
    return f"{value:.1%}" if is_share else f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def hints_on(fitted: "TableState", typed: Iterable[str], task_was_given: bool) -> list[str]:
    """For a new model: on options that did nothing, blanks, and numbers that may be no quantities."""
    from idsvmr.tables.encoding.notes import blanks_in, doubts_on

    rows, encoder = fitted.rows, fitted.encoder
    targets = "classes" if rows.classifies else "a numeric target"
    hints = [f"{flag(name)} has no effect on {targets}." for name in fitted.of_other_tasks(typed)]
    return hints + blanks_in(encoder, rows) + doubts_on(encoder, rows, task_was_given)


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
