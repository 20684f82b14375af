"""Time read_table beside pandas.read_csv on the same generated rows.

Run: python benchmarks/reading.py [--rows N] [--xlsx]
"""

import argparse
import tempfile
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from idsvmr.io.reading import read_table

LABELS = ["red", "dark green", "blue"]


def generate(rows: int) -> pd.DataFrame:
    """Ten numeric columns and a nominal one."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, 10)).round(5)).add_prefix("x")
    return frame.assign(colour=random.choice(LABELS, rows))


def wide_and_sparse(rows: int) -> tuple[pd.DataFrame, str]:
    """2,000 numeric columns with 2% of the cells filled, and their sparse rows."""
    random = np.random.default_rng(0)
    cells = np.where(random.random((rows, 2000)) < 0.02, random.normal(size=(rows, 2000)).round(5), 0)
    lines = (",".join(f"{i} {row[i]}" for i in np.flatnonzero(row)) for row in cells)
    return pd.DataFrame(cells).add_prefix("x"), "".join(f"{{{line}}}\n" for line in lines)


def arff(frame: pd.DataFrame, body: str) -> str:
    types = {"colour": "{" + ",".join(map(repr, LABELS)) + "}", "time": "date"}
    declarations = (f"@attribute {name} {types.get(name, 'numeric')}\n" for name in frame)
    return f"@relation generated\n{''.join(declarations)}@data\n{body}"


def cases(plain: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame, str]]:
    """Yield a name, the rows, and their text."""

    def body(frame: pd.DataFrame, separator: str = ",") -> str:
        return frame.assign(colour=frame["colour"].map(repr)).to_csv(
            header=False, index=False, sep=separator, na_rep="?"
        )

    holed = plain.assign(x0=plain["x0"].mask(plain["x1"] > 1))
    timed = plain.assign(time=pd.date_range("2020", periods=len(plain), freq="min").strftime("%Y-%m-%dT%X"))
    sparse = (
        ",".join(f"{i} {cell}" for i, cell in enumerate(line.split(","))) for line in body(plain).splitlines()
    )
    yield "ARFF", plain, arff(plain, body(plain))
    yield "ARFF, missing cells", holed, arff(holed, body(holed))
    yield "ARFF, tabs", plain, arff(plain, body(plain, "\t"))
    yield "ARFF, comments on rows", plain, arff(plain, body(plain).replace("\n", " % checked\n"))
    yield "ARFF, quoted commas", plain, arff(plain, body(plain)).replace("dark green", "dark, green")
    yield "ARFF, weights", plain.assign(weight=0.5), arff(plain, body(plain).replace("\n", ",{0.5}\n"))
    yield "ARFF, distinct dates", timed, arff(timed, body(timed))
    yield "ARFF, sparse", plain, arff(plain, "".join(f"{{{line}}}\n" for line in sparse))
    wide, wide_body = wide_and_sparse(min(len(plain), 8000))
    yield "ARFF, wide and sparse", wide, arff(wide, wide_body)
    yield "CSV", plain, plain.to_csv(index=False)
    yield "CSV, decimal commas", plain, plain.to_csv(index=False, sep=";", decimal=",")


def seconds(call: Callable[[], object], repeat: int = 5) -> float:
    return min(timeit.repeat(call, number=1, repeat=repeat))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--xlsx", action="store_true", help="also time a workbook, which is slow to write")
    arguments = parser.parse_args()
    plain = generate(arguments.rows)
    print(f"{'file':24}{'read_table':>12}{'read_csv':>12}{'ratio':>8}{'on 1 thread':>14}{'ratio':>8}")
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "rows"), Path(folder, "rows.csv")
        for name, frame, text in cases(plain):
            ours.write_text(text, encoding="utf-8")
            frame.to_csv(theirs, index=False)
            read_csv = partial(pd.read_csv, theirs, parse_dates=["time"] if "time" in frame else None)
            own, reference = seconds(partial(read_table, ours)), seconds(read_csv)
            with pd.option_context("mode.max_threads", 1):
                serial = seconds(read_csv)
            print(f"{name:24}{own:10.3f} s{reference:10.3f} s{own / reference:8.1f}", end="")
            print(f"{serial:12.3f} s{own / serial:8.1f}")
        if arguments.xlsx:
            plain.to_excel(workbook := Path(folder, "rows.xlsx"), index=False)
            print(f"{'xlsx':24}{seconds(partial(read_table, workbook), repeat=1):10.3f} s")


if __name__ == "__main__":
    main()
