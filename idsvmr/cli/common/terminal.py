"""Results go to standard output; messages and progress go to standard error."""

import importlib.util
import json
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any

from idsvmr.base import printable, value_text
from idsvmr.cli.common.flags import with_flags

_PATIENCE = 0.5  # seconds before a bar is worth showing


def say(*messages: str) -> None:
    for message in messages:
        print(printable(with_flags(message)), file=sys.stderr, flush=True)


def report(facts: Mapping[str, Any], lines: Iterable[str], as_json: bool) -> None:
    """Print the facts for a program, or the lines for a person."""
    if as_json:
        if "notes" in facts:
            facts = {**facts, "notes": list(map(with_flags, facts["notes"]))}
        print(json.dumps(facts, indent=2, allow_nan=False, default=lambda array: array.tolist()))
    else:
        print(*(printable(with_flags(line)) for line in lines), sep="\n")


def aligned(rows: Iterable[Sequence[object]]) -> list[str]:
    """Set out cells in columns.

    >>> print(*aligned([("rows", 150), ("C", 6.0)]), sep="\\n")
    rows  150
    C     6
    """
    texts = [[printable(value_text(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in texts]


def require(extra: str, *modules: str) -> None:
    """Say how to install an extra, if one of its top-level modules is missing."""
    if all(map(importlib.util.find_spec, modules)):
        return
    from importlib.metadata import requires
    from subprocess import list2cmdline

    # The line names the extra's own packages, so it works wherever idsvmr itself came from.
    declared = (line.partition("; ") for line in requires("idsvmr") or ())
    packages = " ".join(f'"{name}"' for name, _, marker in declared if marker == f'extra == "{extra}"')
    raise ValueError(
        f"this command needs the {extra} extra; "
        f"install it with: {list2cmdline([sys.executable])} -m pip install {packages}"
    )


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """Yield a callback(stage, share), which draws a bar on a terminal once the work proves long.

    If the solver has to be compiled meanwhile, say so.
    """
    shown_from = time.monotonic() + _PATIENCE if sys.stderr.isatty() else float("inf")
    bar = None
    with ExitStack() as stack:
        stack.enter_context(compiling_announced())

        def show(stage: str, share: float) -> None:
            nonlocal bar
            if bar is None and time.monotonic() > shown_from:
                bar = stack.enter_context(_new_bar(stage))
            if bar is not None:
                bar.update(bar.task_ids[0], description=printable(stage), completed=share)

        yield show


@contextmanager
def busy(stage: str) -> Iterator[None]:
    """Like `progress_bar`, for work that cannot tell how far it has come."""
    with ExitStack() as stack:
        timer = threading.Timer(_PATIENCE, lambda: stack.enter_context(_new_bar(stage, total=None)))
        if sys.stderr.isatty():
            timer.start()
        try:
            yield
        finally:
            timer.cancel()
            if timer.is_alive():
                timer.join()


def compiling_announced() -> AbstractContextManager[None]:
    from numba.core import event

    class Announcer(event.Listener):
        said = False

        def on_start(self, _: event.Event) -> None:
            if not self.said:
                say("Compiling the solver for this machine; later runs will not need to.")
            self.said = True

        def on_end(self, _: event.Event) -> None:
            """Listeners must have this method; there is nothing to say."""

    return event.install_listener("numba:compile", Announcer())


def _new_bar(stage: str, total: float | None = 1.0) -> Any:
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task(printable(stage), total=total)
    return bar
