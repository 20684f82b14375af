from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from idsvmr.base import declarations
from idsvmr.cli.common import reports
from idsvmr.cli.common.files import check_output
from idsvmr.cli.common.flags import spelled
from idsvmr.cli.common.options import Fitting, Reading
from idsvmr.cli.common.terminal import progress_bar, require, say
from idsvmr.settings import Settings

if TYPE_CHECKING:
    from idsvmr_gui.files.opening import Opener

_LESSONS = "margin, kernel, first-points, outlier, unlearning, moving-c, empty-support-set, drift or boundary"
_EXPORTS = (".gif", ".png", ".svg", ".pdf", ".csv", ".py")


def gui(
    fitting: Fitting,
    reading: Reading,
    data: Annotated[
        Path | None,
        Argument(metavar="DATA", help="A table, a saved model or a saved scene.", show_default=False),
    ] = None,
    lesson: Annotated[str | None, Option(metavar="NAME", help=f"Open a lesson: {_LESSONS}.")] = None,
    export: Annotated[
        Path | None, Option(metavar="FILE", help=f"Write a {', '.join(_EXPORTS)} file, and open no window.")
    ] = None,
    stream: Annotated[
        bool, Option("--stream", help="Play the table's rows one by one, through --window.")
    ] = False,
) -> None:
    """Watch vectors migrate as points are added or forgotten, or as C changes.

    Examples:
      idsvmr gui
      idsvmr gui houses.csv --target price
      idsvmr gui readings.arff --stream --window 200
      idsvmr gui --lesson unlearning --export unlearning.gif
    """
    require("gui", "PySide6", "pyqtgraph")
    if export and export.suffix.lower() not in _EXPORTS:
        raise ValueError(f"--export writes {', '.join(_EXPORTS)} files, not {export.name!r}")
    try:
        from idsvmr.replay import exports
        from idsvmr_gui import app
    except ImportError as error:
        raise ValueError(
            f"Qt could not be loaded, most likely for want of a system library: {error}"
        ) from None
    if export:
        check_output(export, [data] if data else [], "an earlier export", exports.is_export)
    opener = _opener(data, lesson, stream, fitting, reading)
    if export:
        with progress_bar() as show:
            app.export(opener, export, show)
        say(f"Wrote {export}.")
    else:
        with progress_bar() as show:
            window = app.open_window(opener, data, show, spelled)
        app.run(window)


def _opener(
    data: Path | None, lesson: str | None, stream: bool, fitting: Fitting, reading: Reading
) -> "Opener":
    """What is quick to check or to read is done here, so that a mistake gets a line and not a window."""
    from idsvmr import storage
    from idsvmr.replay.lessons import LESSONS, lesson_named
    from idsvmr_gui.files import opening

    given: dict[str, Any] = fitting.given()
    if lesson is not None:
        if data or stream or given or reading.given():
            raise ValueError("a lesson has its own rows and settings; give --lesson alone, or with --export")
        if lesson not in LESSONS:
            raise ValueError(f"there is no lesson {lesson!r}; choose {_LESSONS}")
        return lambda _: lesson_named(lesson)
    if data and (str(data) == "-" or not storage.is_model(data)):
        table = opening.EncodedTable.of(reading.read(data, fitting.kinds()), fitting.settings(), stream)
        say(*table.notes, *reports.hints_on(table.unsolved, given, fitting.task is not None))
        return partial(table.scene, data.name)
    if stream or reading.given() or given.keys() - declarations(Settings).keys():
        raise ValueError("--stream and the options about columns and scaling apply only when DATA is a table")
    return partial(opening.retuned, data, given)
