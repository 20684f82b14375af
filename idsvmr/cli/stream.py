import sys
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import idsvmr
from idsvmr.base import counted, folded, label_text, one_or_many
from idsvmr.cli.common.csv_output import cell_text, standard_output, write_rows
from idsvmr.cli.common.files import check_model_output, load_model
from idsvmr.cli.common.options import DataFile, Fitting, Json, Reading
from idsvmr.cli.common.reports import say_how_read
from idsvmr.cli.common.terminal import busy, compiling_announced, report, say
from idsvmr.tables.settings import ROLES

if TYPE_CHECKING:
    from idsvmr.io.table import Table
    from idsvmr.series.streaming import Stream

WINDOW = 1000
_ERROR_NAMES = {"regression": "Mean absolute error", "classification": "Share of wrong labels"}
_HEADINGS = ("row", "prediction", "actual", "error", "naive_error")


def stream(
    data: DataFile,
    fitting: Fitting,
    reading: Reading,
    path: Annotated[
        Path | None,
        Option("--model", metavar="MODEL", help="Start from this model if it exists, and save to it."),
    ] = None,
    lags: Annotated[
        int, Option(metavar="K", min=0, max=1000, help="Forecast the target from its last K values alone.")
    ] = 0,
    save_every: Annotated[float, Option(metavar="SECONDS", min=0.01, max=1e6, help="How often to save.")] = 5,
    as_json: Json = False,
) -> None:
    """Predict each row, then learn it, from a file or a live pipe.

    Each row gets a line of CSV at once, with the running error (mean absolute, or the share of wrong labels)
    beside that of repeating the last target. With --lags, a last line forecasts the step not yet seen. With
    --json there is only the summary. A new model holds the newest 1000 rows, unless --window says otherwise.

    Examples:
      idsvmr stream readings.csv --window 500
      idsvmr stream sunspots.csv --lags 12
      tail -n +1 -f log.csv | idsvmr stream - --model live.svm
    """
    from idsvmr.io.reading import stream_tables
    from idsvmr.series.streaming import Stream

    if path:
        check_model_output(path, data)
    with compiling_announced(), ExitStack() as stack:
        checksum = idsvmr.storage.checksum(path) if path else None
        if path and checksum:
            model = _resumed(load_model(path), fitting)
        else:
            model = idsvmr.TableModel(**vars(fitting.settings(window=WINDOW)))
        feed = Stream(model, lags)
        tables = stream_tables(data, kinds=model.kinds() if checksum else fitting.kinds(), **reading.given())
        stack.callback(_report_totals, feed, as_json)
        if path:
            stack.enter_context(feed.saving(path, checksum, save_every))
        if as_json and data != "-":
            stack.enter_context(busy("streaming"))
        _run(feed, tables, quiet=as_json)


def _resumed(model: "idsvmr.TableModel", fitting: Fitting) -> "idsvmr.TableModel":
    """The command that made a model can be given again, so roles may be repeated but not changed."""

    def names(role: Any) -> set[str]:
        return set(map(folded, one_or_many(role)))

    given, settings = fitting.given(), model.settings
    repeated = [role for role in ROLES if names(given.get(role)) <= names(getattr(settings, role))]
    model.retune(**{name: value for name, value in given.items() if name not in repeated})
    if model.settings.window is None:
        say("The model has no window, so it will grow with the stream; --window N bounds it.")
    return model


def _run(feed: "Stream", tables: Iterable["Table"], quiet: bool) -> None:
    output = standard_output()

    def write(*cells: Any) -> None:
        if not quiet:
            write_rows(output, [map(cell_text, cells)])

    for table in tables:
        for step in feed.steps(table):
            if feed.rows == 1:
                say_how_read(table)
                say(f"The task is {feed.model.rows.task}, and the target is {feed.model.schema.target!r}.")
                write(*_HEADINGS)
            write(feed.rows, *step, feed.errors.error, feed.errors.naive_error)
    if not feed.rows:
        write(*_HEADINGS)
    if (forecast := feed.forecast()) is not None:
        write(feed.rows + 1, forecast, None, None, None)


def _report_totals(feed: "Stream", as_json: bool) -> None:
    """Report however the stream has ended, unless it never began."""
    if not feed.rows and sys.exception():
        return
    errors, forecast = feed.errors, feed.forecast()
    lines = [f"Read {counted(feed.rows, 'row')}.", *(feed.model.notes_ if feed.model.is_fitted else ())]
    if errors.scored:
        measure = _ERROR_NAMES[feed.model.rows.task]
        lines.append(
            f"{measure}: {errors.error:.6g}; by repeating the last target: {errors.naive_error:.6g}."
        )
    if forecast is not None:
        lines.append(f"Forecast for the next step: {label_text(forecast)}")
    elif feed.lags:
        lines.append(f"A forecast needs more than {counted(feed.lags, 'value')}.")
    if as_json:
        report({"rows": feed.rows, **asdict(errors), "forecast": forecast}, (), as_json)
    else:
        say(*lines)
