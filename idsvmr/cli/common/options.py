"""Arguments and options that several commands take."""

from contextlib import nullcontext
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from idsvmr.base.text import label_text
from idsvmr.cli.common.terminal import busy
from idsvmr.tables.settings import TableSettings, Task

if TYPE_CHECKING:
    from idsvmr.io.table import Kinds, Table

ALL_CORES = -1

Data = Annotated[
    str, Argument(metavar="DATA", help="An ARFF, CSV, TSV or xlsx file, or - for standard input.")
]
Model = Annotated[Path, Argument(metavar="MODEL", help="A model file.")]
NewModel = Annotated[Path, Option("-o", "--output", metavar="MODEL", help="The model file to write.")]
Json = Annotated[bool, Option("--json", help="Report as JSON.")]
Where = Annotated[
    list[str] | None, Option(metavar="NAME=VALUE", help="Rows with this value. If repeated, all must hold.")
]


def _option(heading: str, metavar: str | None, text: str, *flags: str) -> Any:
    return Option(*flags, metavar=metavar, help=text, show_default=False, rich_help_panel=heading)


_reading = partial(_option, "Reading the file (an error names the option that it needs)")
_column = partial(_option, "Columns")
_setting = partial(_option, "Settings")


def _with_default(name: str, metavar: str, text: str) -> Any:
    flag = "-C" if name == "C" else f"--{name}"
    return _setting(metavar, f"{text} A new model has {label_text(getattr(TableSettings, name))}.", flag)


def _given(options: Any) -> dict[str, Any]:
    return {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in asdict(options).items()
        if value is not None and value is not False
    }


@dataclass(frozen=True)
class Reading:
    """The fields of `ReadOptions`."""

    encoding: Annotated[str | None, _reading("NAME", "The file's encoding, if not UTF-8.")] = None
    separator: Annotated[str | None, _reading("CHAR", "One character, tab or space.")] = None
    decimal: Annotated[str | None, _reading(".|,", "The decimal mark.")] = None
    date_order: Annotated[str | None, _reading("dmy|mdy|ymd", "How to read 01/02/03.")] = None
    sheet: Annotated[str | None, _reading("NAME", "The sheet of a workbook.")] = None
    header: Annotated[int | None, _reading("LINE", "The line of the column names; 0 for none.")] = None
    skip_row: Annotated[list[int] | None, _reading("LINE", "Leave out this line. Repeatable.")] = None
    keep_totals: Annotated[bool, _reading(None, "Read rows of totals as data.", "--keep-totals")] = False
    text: Annotated[list[str] | None, _reading("NAME", "Read this column as labels. Repeatable.")] = None
    numeric: Annotated[list[str] | None, _reading("NAME", "Read this column as numbers. Repeatable.")] = None
    missing: Annotated[list[str] | None, _reading("TEXT", "What means missing. Repeatable.")] = None

    def given(self) -> dict[str, Any]:
        return _given(self)

    def read(self, data: str | Path, kinds: "Kinds | None" = None) -> "Table":
        from idsvmr.io.reading import read_table

        with nullcontext() if data == "-" else busy("reading"):  # someone may be typing
            return read_table(data, kinds=kinds, **self.given())


@dataclass(frozen=True)
class Tuning:
    """The settings that a fitted model can change."""

    C: Annotated[float | None, _with_default("C", "X", "The cost of an error.")] = None
    epsilon: Annotated[
        float | None,
        _with_default("epsilon", "X", "The error that costs nothing, as a share of the target's range."),
    ] = None
    gamma: Annotated[
        str | None,
        _with_default("gamma", "X", "A number, root (2 / sqrt(inputs)), auto (1 / inputs) or scale."),
    ] = None
    kernel: Annotated[str | None, _with_default("kernel", "NAME", "rbf, linear or poly.")] = None
    degree: Annotated[int | None, _with_default("degree", "N", "The degree of poly.")] = None
    coef0: Annotated[float | None, _with_default("coef0", "X", "The constant of poly.")] = None
    window: Annotated[str | None, _setting("N", "Hold only the newest N rows; none holds all.")] = None
    n_jobs: Annotated[int | None, _setting("N", "Threads; by default -1, all cores.", "--threads")] = None

    def given(self) -> dict[str, Any]:
        """The options that were typed, as keywords of `TableSettings`."""
        given = _given(self)
        if self.gamma not in (None, "root", "auto", "scale"):
            given["gamma"] = _parsed(float, given["gamma"], "--gamma takes a number, root, auto or scale")
        if self.window == "none":
            given["window"] = None
        elif self.window is not None:
            given["window"] = _parsed(int, self.window, "--window takes a number of rows, or none")
        return given


@dataclass(frozen=True)
class Fitting(Tuning):
    """All the settings of a new model."""

    target: Annotated[str | None, _column("NAME", "The column to predict; by default the last.")] = None
    task: Annotated[Task | None, _column("TASK", "regression or classification; by default guessed.")] = None
    ignore: Annotated[list[str] | None, _column("NAME", "Leave out this column. Repeatable.")] = None
    key: Annotated[
        str | None, _column("NAME", "A column that tells rows apart, so that add can skip or replace them.")
    ] = None
    keep: Annotated[
        list[str] | None,
        _column("NAME", "Store this column for --where, without learning from it. Repeatable."),
    ] = None
    ranges: Annotated[
        list[str] | None, _column("NAME=LO:HI", "Scale this column by a fixed range. Repeatable.", "--range")
    ] = None
    no_scale: Annotated[bool, _column(None, "Do not scale numbers to [0, 1].", "--no-scale")] = False
    class_weight: Annotated[
        Literal["balanced"] | None, _setting("balanced", "Give each class the same total weight.")
    ] = None

    def given(self) -> dict[str, Any]:
        given = super().given()
        if given.pop("no_scale", False):
            given["scale"] = False
        if self.ranges:
            given["ranges"] = dict(map(_range, self.ranges))
        return given

    def settings(self, **defaults: Any) -> TableSettings:
        defaults.setdefault("n_jobs", ALL_CORES)
        return TableSettings(**defaults | self.given())

    def kinds(self) -> "Kinds":
        """Columns that are not learned from are read as text, so that nothing in them is refused or lost."""
        names = [*(self.ignore or ()), *(self.keep or ()), *([self.key] if self.key else ())]
        return dict.fromkeys(names, "nominal")


def _parsed(number: type[float], text: str, rule: str) -> float:
    try:
        return number(text)
    except ValueError:
        raise ValueError(f"{rule}, not {text!r}") from None


def _range(text: str) -> tuple[str, tuple[float, float]]:
    name, _, ends = text.rpartition("=")
    try:
        low, high = map(_end, ends.split(":"))
    except ValueError:
        raise ValueError(
            f"--range takes NAME=LO:HI, with numbers or dates as 2024-01-31, not {text!r}"
        ) from None
    return name, (low, high)


def _end(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        import numpy as np

        return float(np.datetime64(text, "us").astype(np.int64))
