from typing import TYPE_CHECKING, Any

from idsvmr.base import counted, label_text
from idsvmr.cli.common.options import DataFile, Json, Reading
from idsvmr.cli.common.terminal import aligned, report

if TYPE_CHECKING:
    import pandas as pd

_LABELS_SHOWN = 5


def inspect(data: DataFile, reading: Reading, as_json: Json = False) -> None:
    """Show how a file is read.

    Examples:
      idsvmr inspect sales.csv
      idsvmr inspect export.csv --encoding cp1252 --date-order dmy
    """
    table = reading.read(data)
    columns = [_facts(str(name), column) for name, column in table.frame.items()]
    rows, weight = len(table.frame), float(table.weights.sum())
    weighted = f", with a total weight of {weight:g}" if (table.weights != 1).any() else ""
    listing = [(each["name"], each["kind"], each["missing"], _values(each)) for each in columns]
    lines = [
        f"{counted(rows, 'row')} of {counted(len(columns), 'column')}{weighted}.",
        *table.notes,
        "",
        *aligned([("column", "kind", "missing", "values"), *listing]),
    ]
    report({"rows": rows, "weight": weight, "columns": columns, "notes": table.notes}, lines, as_json)


def _facts(name: str, column: "pd.Series") -> dict[str, Any]:
    kind = {"f": "numeric", "M": "date"}.get(column.dtype.kind, "nominal")
    facts = {"name": name, "kind": kind, "missing": int(column.isna().sum()), "distinct": column.nunique()}
    if kind == "nominal":
        counts = column.value_counts(sort=False).sort_values(ascending=False, kind="stable")
        return facts | {"commonest": counts.index[counts > 0][:_LABELS_SHOWN].tolist()}
    values = column[column.abs() < float("inf")] if kind == "numeric" else column.dropna()
    if values.empty:
        return facts
    ends = [
        end if kind == "numeric" else str(end).removesuffix(" 00:00:00") for end in values.agg(["min", "max"])
    ]
    return facts | {"min": ends[0], "max": ends[1]}


def _values(facts: dict[str, Any]) -> str:
    if "min" in facts:
        return f"{label_text(facts['min'])} to {label_text(facts['max'])}"
    if not facts.get("commonest"):
        return "none"
    labels = ", ".join(label if len(label) <= 24 else label[:21] + "..." for label in facts["commonest"])
    return f"{counted(facts['distinct'], 'label')}: {labels}{', ...' * (facts['distinct'] > _LABELS_SHOWN)}"
