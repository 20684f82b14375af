from typing import Annotated

from typer import Argument, Option

from idsvmr.base import counted, duration
from idsvmr.cli.common.options import Fitting, Json, Reading
from idsvmr.cli.common.terminal import aligned, progress_bar, report, say

_Data = Annotated[
    str | None,
    Argument(
        metavar="[DATA]", help="An ARFF, CSV, TSV or xlsx file; by default scikit-learn's diabetes data."
    ),
]
_Rows = Annotated[int, Option("--rows", metavar="N", min=10, help="Use a random sample of at most N rows.")]


def demo(
    fitting: Fitting, reading: Reading, data: _Data = None, rows: _Rows = 25_000, as_json: Json = False
) -> None:
    """Learn, add, forget and move C; show exactness, and time beside a refit.

    Examples:
      idsvmr demo
      idsvmr demo houses.csv --target price -C 1 --epsilon 0.05
    """
    from sklearn.datasets import load_diabetes

    from idsvmr.papers import demonstration
    from idsvmr.tables.roles import schema_of

    table = load_diabetes(as_frame=True).frame if data is None else reading.read(data, fitting.kinds())
    settings = fitting.settings()
    given = (schema := schema_of(table, settings)).rows(table).labelled()
    batch, scaled, notes = demonstration.prepared(given, settings, rows)
    if rows < len(given):
        say(f"Using {rows:,} of the {len(given):,} rows; --rows changes that.")
    say(*notes)
    with progress_bar() as show:
        steps, state = demonstration.demonstrate(batch, scaled, show)
        show("refitting with scikit-learn", 0.0)
        refit, gap = demonstration.refit(state, batch)
    count, inputs = batch.X.shape
    listing = [
        (
            step.name,
            duration(step.seconds),
            _times(refit / step.seconds),
            f"{step.violation:.0e}",
            f"{step.distance:.0e}",
            ", ".join(f"{move} {times:,}" for move, times in step.migrations.items()) or "-",
        )
        for step in steps
    ]
    lines = [
        f"{data or 'diabetes'}: {given.task} of {schema.target!r}, {counted(count, 'row')} of "
        f"{counted(inputs, 'input')}, {settings.kernel} kernel.",
        f"A refit with scikit-learn takes {duration(refit)}, and stops {gap:.0e} from the exact answer.",
        "",
        *aligned([("", "per call", "speed-up", "KKT", "distance", "migrations"), *listing]),
        "",
        "KKT is the largest violation of the optimality conditions, and distance the largest difference from",
        "a fresh fit on the rows then held.",
        "Rows migrate between S (on the margin), E (beyond it) and O (no influence on the model).",
    ]
    facts = {"task": given.task, "rows": count, "inputs": inputs, "acts": [step._asdict() for step in steps]}
    report(facts | {"refit_seconds": refit, "refit_distance": gap}, lines, as_json)


def _times(ratio: float) -> str:
    return f"{ratio:,.{1 if ratio < 10 else 0}f}x"
