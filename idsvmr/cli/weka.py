from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, filterfalse
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

from idsvmr.cli.common.files import check_model_output
from idsvmr.cli.common.groups import help_of, with_groups_spread
from idsvmr.cli.common.options import Ignore, NewModel, Reading, Target
from idsvmr.cli.common.reports import say_how_read
from idsvmr.cli.common.terminal import progress_bar, report, require, say
from idsvmr.weka import installation, java, saved_models, windows

if TYPE_CHECKING:
    from idsvmr.io.table import Table
    from idsvmr.weka.experiment import Experiment

app = Typer(help="Use the learners in Weka's Explorer and Experimenter.", rich_markup_mode=None)

_FILES = "ARFF, CSV, TSV or xlsx files."


@dataclass
class GivenColumns:
    """Which columns of a table Weka is given."""

    target: Target = None
    ignore: Ignore = None
    input: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Keep this column, though it looks like an id or dates the rows. Repeatable.",
        ),
    ] = None

    def of(self, table: "Table") -> "Table":
        from idsvmr.weka.datasets import learnable

        say_how_read(table)
        table = learnable(table, self.target, self.ignore or (), self.input or ())
        say(*table.notes)
        return table


@dataclass
class Setup:
    """The options of an experiment."""

    learner: Annotated[
        list[str] | None,
        Option(metavar="SPEC", help="Compare with this Weka learner, not the usual ones. Repeatable."),
    ] = None
    paper: Annotated[
        bool, Option("--paper", help="As in the paper: shuffled 66% splits, and columns scaled to [0, 1].")
    ] = False
    tune: Annotated[bool, Option("--tune", help="Have every learner choose its own settings.")] = False
    runs: Annotated[int, Option(metavar="N", min=1, help="How often to shuffle and repeat.")] = 10
    folds: Annotated[int, Option(metavar="N", min=2, help="Folds of cross-validation, unless --paper.")] = 10
    output: Annotated[
        Path | None,
        Option("-o", "--output", metavar="FOLDER", help="A new folder for the data, set-up and results."),
    ] = None


def _command(function: Callable[..., Any]) -> Callable[..., Any]:
    return app.command(function.__name__, help=help_of(function))(with_groups_spread(function))


@_command
def install() -> None:
    """Install the package into Weka's home.

    That is WEKA_HOME, or else wekafiles in your home folder. Every Weka that uses it then has the learners.
    """
    require("weka", "weka", "jpype")
    installation.install()
    say(f"Installed in {installation.package_folder()}. Training a first model, to compile the solver...")
    installation.try_out()
    say("Weka has IDSVMR, OBSVM, FAMR, BAR and BatchSVR under functions. Restart it if it is open.")


@_command
def uninstall() -> None:
    """Remove the package from Weka's home."""
    require("weka", "weka", "jpype")
    folder = installation.package_folder()
    say(f"Removed {folder}." if installation.uninstall() else f"There is no package in {folder}.")


@_command
def explorer(
    columns: GivenColumns,
    reading: Reading,
    data: Annotated[Path | None, Argument(metavar="DATA", help="An ARFF, CSV, TSV or xlsx file.")] = None,
) -> None:
    """Open Weka's Explorer, with the package loaded.

    An ARFF file opens as it is. Of another, Weka is given the columns that fit would learn from.

    Examples:
      idsvmr weka explorer housing.arff
    """
    from idsvmr.weka import datasets

    with TemporaryDirectory() as folder:
        files = [data] if data else []
        if data and (columns != GivenColumns() or not data.name.endswith((".arff", ".arff.gz"))):
            files = [Path(folder, f"{datasets.name_of(data)}.arff")]
            datasets.write_arff(files[0], columns.of(reading.read(data)))
        elif data:
            data.open("rb").close()  # a missing file is better reported here than in a dialog
        _install_if_needed()
        windows.show("explorer", *files)


@_command
def experimenter(
    setup: Setup,
    columns: GivenColumns,
    reading: Reading,
    data: Annotated[list[Path] | None, Argument(metavar="DATA", help=_FILES)] = None,
) -> None:
    """Open Weka's Experimenter on a ready experiment.

    Press Start on the Run tab. Without DATA it takes the diabetes set that comes with scikit-learn.

    Examples:
      idsvmr weka experimenter cpu.arff housing.arff --paper --tune
    """
    experiment = _prepare(data or [], setup, columns, reading)
    say(f"The experiment is in {experiment.file.parent}, where its results will go.")
    windows.show("experimenter", experiment.file)


@_command
def compare(
    data: Annotated[list[Path], Argument(metavar="DATA", help=_FILES)],
    setup: Setup,
    columns: GivenColumns,
    reading: Reading,
) -> None:
    """Run a Weka experiment, and print its paired t-tests.

    Examples:
      idsvmr weka compare cpu.arff housing.arff --paper
      idsvmr weka compare sales.csv --learner SMOreg --learner "RandomForest -I 50"
    """
    from idsvmr.weka.learners import spec_of

    if setup.paper and setup.runs < 2:
        raise ValueError("a t-test on the paper's splits needs --runs 2 or more")
    experiment = _prepare(data, setup, columns, reading)
    with progress_bar() as show:
        experiment.run(show)
    lines = [
        *"\n".join(experiment.comparisons()).splitlines(),
        "",
        *(f"({i}) {spec_of(learner)}" for i, learner in enumerate(experiment.learners, 1)),
        "",
        "v marks a value significantly higher than that of (1), and * one significantly lower",
        "(corrected paired t-test, 5%). Times are in seconds.",
    ]
    report({}, lines, as_json=False)
    say(f"The Experimenter's Analyse tab can open {experiment.results}.")


@_command
def export(
    saved: Annotated[Path, Argument(metavar="SAVED", help="An IDSVMR or OBSVM model that Weka saved.")],
    output: NewModel,
) -> None:
    """Convert a model that Weka saved.

    The other commands, the window and the library can then use it. Like Weka itself, this
    runs what the file says: open only files that you trust.

    Examples:
      idsvmr weka export housing.model -o housing.svm
    """
    check_model_output(output, saved)
    _install_if_needed()
    java.start()
    saved_models.export(saved, output)
    say(f"Wrote {output}.")


def _install_if_needed() -> None:
    require("weka", "weka", "jpype")
    if not installation.is_current():
        install()


def _prepare(paths: list[Path], setup: Setup, columns: GivenColumns, reading: Reading) -> "Experiment":
    from idsvmr.weka import datasets
    from idsvmr.weka.experiment import Experiment

    folder = setup.output or next(filterfalse(Path.exists, map(Path, _numbered("weka-experiment"))))
    if folder.exists() and any(folder.iterdir()):  # earlier results are never written over
        raise ValueError(f"{folder} is not empty; name a new folder")
    tables: dict[str, Table] = {} if paths else {"diabetes": columns.of(datasets.diabetes())}
    for path in paths:
        name = next(name for name in _numbered(datasets.name_of(path)) if name not in tables)
        tables[name] = columns.of(reading.read(path))
    _install_if_needed()
    java.start()
    return Experiment(tables, setup, folder)


def _numbered(name: str) -> Iterator[str]:
    return (name if number == 1 else f"{name}-{number}" for number in count(1))
