"""Open and change model files, and keep -o from destroying anything."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import idsvmr
from idsvmr.cli.common.terminal import progress_bar, say


def check_output(path: Path, inputs: list[str | Path], kind: str, is_kind: Callable[[Path], bool]) -> None:
    """Refuse, before any work, to write over an input or over a file that is not of this ``kind``."""
    if str(path) == "-":
        raise ValueError("the output needs a file's name, not -")
    if not path.resolve().parent.is_dir():
        raise ValueError(f"there is no folder {str(path.parent)!r}")
    if not path.exists():
        return
    if any(Path(each).exists() and path.samefile(each) for each in inputs):
        raise ValueError(f"{str(path)!r} is an input of this command; choose another name for the output")
    if not path.is_file() or (path.stat().st_size and not is_kind(path)):
        raise ValueError(f"{str(path)!r} exists and is not {kind}; choose another name, or delete it")


def check_model_output(path: Path, data: str | Path) -> None:
    check_output(path, [data], "a model", idsvmr.storage.is_model)


def check_figure_output(path: Path, inputs: list[str | Path]) -> None:
    from idsvmr.base import plots

    def is_figure(old: Path) -> bool:
        with old.open("rb") as file:
            return file.read(8).startswith(start)

    start = plots.FORMATS[plots.format_of(path)]
    check_output(path, inputs, "a figure", is_figure)


def load_model(path: Path) -> "idsvmr.TableModel":
    return idsvmr.TableModel.from_record(idsvmr.storage.read(path))


@contextmanager
def working(model: "idsvmr.TableModel") -> Iterator[None]:
    with progress_bar() as show, model.progress(show):
        yield


@contextmanager
def changing(path: Path) -> Iterator["idsvmr.TableModel"]:
    """Load a model, and save it if the block ends well. Other commands that would change it wait."""
    if not idsvmr.storage.is_model(path):
        idsvmr.storage.read(path)  # raises the reason, before a lock is made beside a stranger's file
    with ExitStack() as stack:
        try:
            stack.enter_context(idsvmr.storage.locked(path, timeout=1))
        except TimeoutError:
            say(f"Waiting for another command to finish with {str(path)!r}.")
            stack.enter_context(idsvmr.storage.locked(path))
        model = load_model(path)
        with working(model):
            yield model
        model.save(path)
