from typer import Exit

from idsvmr.base import counted
from idsvmr.cli.common.files import load_model
from idsvmr.cli.common.options import Json, Model
from idsvmr.cli.common.terminal import aligned, progress_bar, report

DIFFERS = 3


def verify(path: Model, as_json: Json = False) -> None:
    """Check that a model equals a fresh fit on its rows.

    The exit code is 3 if it does not.

    Example:
      idsvmr verify sales.svm
    """
    from idsvmr.tables.verifying import compare_with_refit

    fitted = load_model(path).table_state
    with progress_bar() as show:
        found = compare_with_refit(fitted, show)
    verdict = "equals" if found.exact else "DIFFERS from"
    figures = [
        ("largest difference", f"{found.difference:.1e}", f"(allowed: {found.allowed_difference:.1e})"),
        ("KKT violation", f"{found.kkt_violation:.1e}", f"(allowed: {found.allowed_violation:.1e})"),
    ]
    lines = [f"The model {verdict} a fresh fit on its {counted(len(fitted.rows), 'row')}.", *aligned(figures)]
    report({"exact": found.exact, "rows": len(fitted.rows), **found._asdict()}, lines, as_json)
    if not found.exact:
        raise Exit(DIFFERS)
