"""The public data sets, from a folder or from OpenML, filtered and scaled as the papers describe."""

from http.client import HTTPException
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.datasets import fetch_openml
from sklearn.preprocessing import minmax_scale

from idsvmr.base import Option, OptionError
from idsvmr.io.reading import read_table


class Source(NamedTuple):
    stem: str  # of the file in a data folder
    openml: str  # the name on OpenML, whose first version is meant
    shape: tuple[int, int]  # rows and inputs
    labelled: bool = False


class Dataset(NamedTuple):
    X: NDArray[np.float64]
    y: NDArray

    def shuffled(self, seed: int) -> "Dataset":
        order = np.random.RandomState(seed).permutation(len(self.y))  # its stream is the same in every numpy
        return Dataset(self.X[order], self.y[order])


SOURCES = {
    "CPU": Source("cpu", "machine_cpu", (209, 6)),
    "BH": Source("housing", "boston", (506, 13)),
    "WBC": Source("wpbc", "wisconsin", (194, 32)),
    "CC": Source("communities", "us_crime", (1994, 99)),
    "Iris": Source("iris", "iris", (150, 4), labelled=True),
    "Glass": Source("glass", "glass", (214, 9), labelled=True),
    "Heart": Source("heart-statlog", "heart-statlog", (270, 13), labelled=True),
    "Spambase": Source("spambase", "spambase", (4601, 57), labelled=True),
}
_NOT_PREDICTIVE = ["state", "county", "community", "communityname", "fold"]  # in CC, by its donor's account
_SUFFIXES = (".arff", ".arff.gz", ".csv")


def load(name: str, folder: Path | None = None) -> Dataset:
    """A set with every input, and a numeric target, scaled to [0, 1] over all its rows."""
    source = SOURCES[name]
    frame = _fetch(source) if folder is None else read_table(_find(source, folder)).frame
    inputs = frame.iloc[:, :-1].drop(columns=_NOT_PREDICTIVE, errors="ignore").dropna(axis="columns")
    target = frame.iloc[:, -1].dropna()
    if (len(target), inputs.shape[1]) != source.shape:
        raise ValueError(
            f"{source.stem} should have {source.shape[0]} rows and {source.shape[1]} inputs without missing "
            f"values, but has {len(target)} and {inputs.shape[1]}"
        )
    try:
        y = target.to_numpy(str) if source.labelled else minmax_scale(target.to_numpy(np.float64))
        return Dataset(np.ascontiguousarray(minmax_scale(inputs.to_numpy(np.float64))), y)
    except ValueError as error:
        raise ValueError(f"{source.stem} has text where numbers belong: {error}") from None


def _find(source: Source, folder: Path) -> Path:
    for suffix in _SUFFIXES:
        if (path := folder / f"{source.stem}{suffix}").is_file():
            return path
    raise ValueError(f"{folder} has no {source.stem}.arff (or .arff.gz, or .csv)")


def _fetch(source: Source) -> pd.DataFrame:
    try:
        found = fetch_openml(source.openml, version=1, as_frame=True, n_retries=1)
    except (OSError, HTTPException) as error:
        advice = f"put {source.stem}.arff and the other sets in a folder, each with its target last"
        cause = f"could not get {source.openml!r} from OpenML ({error}). To work offline, {advice}"
        raise OptionError(cause, ", and name the folder with ", Option("folder")) from None
    return pd.concat([found.data, found.target], axis="columns")
