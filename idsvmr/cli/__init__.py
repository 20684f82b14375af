"""The command line. A command is the function named like its module, or the module's Typer ``app``."""

import gc
import importlib
import os
import signal
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from idsvmr.cli.common.flags import with_flags
from idsvmr.cli.common.groups import SectionedCommand, help_of, with_groups_spread
from idsvmr.cli.common.terminal import say

COMMANDS = (
    "demo", "inspect", "fit", "add", "forget", "retune", "predict", "evaluate", "info", "rows", "verify",
    "plot", "stream", "tune", "reproduce", "weka", "gui",
)  # fmt: skip
FAILED, MISUSED = 1, 2
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # at Python's default, collecting takes a tenth of a short command


def main() -> None:
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that temporary files go
    for output in (sys.stdout, sys.stderr):
        output.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    code = run(sys.argv[1:])
    gc.freeze()  # spares a last search for garbage among all that was imported
    sys.exit(code)


def run(arguments: Sequence[str]) -> int:
    """Run one command, and return its exit code."""
    try:
        code = _app(arguments)(list(arguments) or ["--help"], prog_name="idsvmr", standalone_mode=False)
        sys.stdout.flush()
    except typer.TyperException as error:
        command = f" {arguments[0]}" if arguments[0] in COMMANDS else ""
        say(f"error: {error.format_message().removesuffix('.')}. See 'idsvmr{command} --help'.")
        return MISUSED
    except BrokenPipeError:  # the reader has had enough, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    except (ValueError, OSError, MemoryError) as error:
        say(f"error: {_cause(error)}")
        return FAILED
    return code or 0


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror and error.filename:
        return f"{error.filename}: {error.strerror}"
    return with_flags(error) or "there is not enough memory"


def _app(arguments: Sequence[str]) -> typer.Typer:
    app = typer.Typer(
        callback=_idsvmr,
        help=help_of(_idsvmr),
        add_completion=False,
        rich_markup_mode=None,  # importing rich would double the time of --help
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    for name in [name for name in COMMANDS if name in arguments[:1]] or COMMANDS:
        module = importlib.import_module(f"{__name__}.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            command = getattr(module, name)
            app.command(name, cls=SectionedCommand, help=help_of(command))(with_groups_spread(command))
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("idsvmr", version("idsvmr"))
        raise typer.Exit


def _idsvmr(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Support vector machines that learn a row, forget a row or change C exactly, without retraining.

    Examples:
      idsvmr fit january.csv -o sales.svm --keep customer
      idsvmr add sales.svm february.csv
      idsvmr forget sales.svm --where customer=1042
      idsvmr predict sales.svm march.csv
    """
