"""Arguments and options that several commands take."""

from contextlib import nullcontext
from dataclasses import asdict, dataclass, make_dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import idsvmr
from idsvmr.base import Setting, declarations, label_text, named_numbers
from idsvmr.cli.common.flags import flag
from idsvmr.cli.common.terminal import busy
from idsvmr.tables.settings import ScaleName, TableSettings, Task

if TYPE_CHECKING:
    from idsvmr.io.table import Kinds, Table

DataFile = Annotated[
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

Target = Annotated[str | None, _column("NAME", "The column to predict; by default the last.")]
Ignore = Annotated[list[str] | None, _column("NAME", "Leave out this column. Repeatable.")]

_OFFERED = {name: each for name, each in declarations(TableSettings).items() if name != "cache_size"}
_DEFAULTS: dict[str, Any] = {"n_jobs": -1}  # where a command's differs from a table model's


def _declared(each: Setting) -> tuple[str, Any, None]:
    """A dataclass field for a setting. If it takes words, it is typed as text, for `Setting.parse`."""
    (_, kind, _, words), default = each.values, _DEFAULTS.get(each.name, each.default)
    letter = {float: ["X"], int: ["N"]}.get(kind or str, [])
    if kind is dict:
        return (
            each.name,
            Annotated[list[str] | None, _setting("LABEL=X|balanced|none", each.help + " Repeatable.")],
            None,
        )
    text = each.help + ("" if default is None else f" A new model has {label_text(default)}.")
    option = _setting("|".join([*letter, *(word or "none" for word in words)]), text, flag(each.name))
    return each.name, Annotated[(str if words else kind) | None, option], None  # type: ignore[operator]


def _given(options: Any) -> dict[str, Any]:
    typed = {name: it for name, it in asdict(options).items() if it is not None and it is not False}
    return {name: tuple(value) if isinstance(value, list) else value for name, value in typed.items()}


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
        with nullcontext() if data == "-" else busy("reading"):  # someone may be typing
            return idsvmr.read_table(data, kinds=kinds, **self.given())


_Declared: Any = make_dataclass("Declared", map(_declared, _OFFERED.values()), frozen=True)


@dataclass(frozen=True)
class SettingOptions(_Declared):
    """The settings that a fitted model can change: an option for each that is declared, and the scaling."""

    scale: Annotated[
        ScaleName | None,
        _setting(
            "robust|range|standard", "How to scale numbers. A new model has robust, which tames long tails."
        ),
    ] = None
    no_scale: Annotated[bool, _setting(None, "Leave numbers as they are.", "--no-scale")] = False
    column_weights: Annotated[
        list[str] | None,
        _setting(
            "NAME=X",
            "A factor on a scaled input, as tune learns them. Repeatable; none clears them.",
            "--column-weight",
        ),
    ] = None

    def given(self) -> dict[str, Any]:
        """The options that were typed, as keywords of `TableSettings`."""
        given = {
            name: _OFFERED[name].parse(value)
            if name in _OFFERED and isinstance(value, str | tuple)
            else value
            for name, value in _given(self).items()
        }
        if given.pop("no_scale", False):
            if self.scale:
                raise ValueError("give --scale or --no-scale, not both")
            given["scale"] = False
        if self.column_weights:
            typed = [] if self.column_weights == ["none"] else self.column_weights
            given["column_weights"] = named_numbers("column_weights", typed)
        return given


@dataclass(frozen=True)
class Fitting(SettingOptions):
    """All the settings of a new model."""

    target: Target = None
    task: Annotated[Task | None, _column("TASK", "regression or classification; by default guessed.")] = None
    ignore: Ignore = None
    key: Annotated[
        str | None, _column("NAME", "A column that tells rows apart, so that add can skip or replace them.")
    ] = None
    keep: Annotated[
        list[str] | None,
        _column("NAME", "Store this column for --where, without learning from it. Repeatable."),
    ] = None
    input: Annotated[
        list[str] | None,
        _column("NAME", "Learn from this column, though it looks like an id or dates the rows. Repeatable."),
    ] = None
    weight: Annotated[str | None, _column("NAME", "A column of row weights.")] = None
    time: Annotated[
        str | None, _column("NAME", "The column that dates the rows; by default it is found.")
    ] = None
    ranges: Annotated[
        list[str] | None, _column("NAME=LO:HI", "Scale this column by a fixed range. Repeatable.", "--range")
    ] = None

    def given(self) -> dict[str, Any]:
        given = super().given()
        if self.ranges:
            given["ranges"] = dict(map(_range, self.ranges))
        return given

    def settings(self, **defaults: Any) -> TableSettings:
        return TableSettings(**_DEFAULTS | defaults | self.given())

    def kinds(self) -> "Kinds":
        """Columns that are not learned from are read as text, so that nothing in them is refused or lost."""
        names = [*(self.ignore or ()), *(self.keep or ()), *([self.key] if self.key else ())]
        return dict.fromkeys(names, "nominal")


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
    """A number, or a date as microseconds since 1970."""
    try:
        return float(text)
    except ValueError:
        import numpy as np

        return float(np.datetime64(text, "us").astype(np.int64))
