"""Find held rows: by a value, by their key, or by all that they hold. Results are places."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from idsvmr.base import Option, folded, one_or_many, shown
from idsvmr.io.table import TableError, tidied
from idsvmr.tables.conversion import cells_of
from idsvmr.tables.rows import TableRows
from idsvmr.tables.schema import Schema, find, location

Places = NDArray[np.intp]

LONG_RUN = 10  # so many distinct rows in the same order are no coincidence
_SHORTEST_RETRY = 3  # rows that a file must share with the end of the model to look like a retry


def having(rows: TableRows, name: str, value: Any) -> NDArray[np.bool_]:
    """Mark the rows that have this value, or any of several. None, or empty text, finds missing cells."""
    i, given = _place_of(rows, name), [None] if value is None else one_or_many(value)
    values = np.array([each for each in given if not pd.isna(each) and each != ""], object)
    cells, labels = cells_of(values, rows.columns[i], rows.labels[i])
    if labels:
        wanted = set(map(tidied, labels))
        cells = np.flatnonzero([tidied(each) in wanted for each in rows.labels[i]]).astype(float)
    return np.isin(rows.cells[i], cells) | (np.isnan(rows.cells[i]) & (len(values) < len(given)))


def lookalikes(rows: TableRows, name: str, value: str) -> list[str]:
    """The column's other labels that differ from this only in case, spacing or leading zeros."""

    def plain(label: str) -> str:
        return folded(label).lstrip("0")

    wanted, labels = plain(value), rows.labels[_place_of(rows, name)]
    return [label for label in labels if plain(label) == wanted and tidied(label) != tidied(value)]


def _place_of(rows: TableRows, name: str) -> int:
    names = Schema.of(rows).names
    return names.index(find(name, names, "the model"))


def key_column(rows: TableRows) -> int | None:
    return next((i for i, column in enumerate(rows.columns) if column.role == "key"), None)


def check_keys(rows: TableRows, key: int, data: object) -> None:
    """Each row that has a target needs a key of its own."""
    places, name = rows.has_target.nonzero()[0], shown(rows.columns[key].name)
    codes = rows.codes(key)[places]
    if (codes < 0).any():
        raise TableError(f"{location(data, places[codes.argmin()])} has no value for the key {name}")
    if (repeated := pd.Index(codes).duplicated()).any():
        code = codes[repeated.argmax()]
        first, second = (location(data, each) for each in places[codes == code][:2])
        cause = f"{first} and {second} have the same key {name}, {shown(rows.labels[key][code])}"
        raise TableError(
            cause, "; for a column that repeats, fit with ", Option("keep"), " in place of ", Option("key")
        )


def merge(held: TableRows, new: TableRows, key: int, window: int | None) -> tuple[Any, Places, int]:
    """By key: a mask of the new rows to learn, the held rows that they replace, and how many are too old."""
    both = held.joined(new)
    matches = _places_by_key(both.codes(key), len(held))
    known = (matches >= 0).nonzero()[0]
    mine, theirs = both.cells[:, matches[known]], both.cells[:, len(held) + known]
    same = ((mine == theirs) | (np.isnan(mine) & np.isnan(theirs))).all(axis=0)
    same &= held.weights[matches[known]] == new.weights[known]
    fresh = np.ones(len(new), bool)
    fresh[known[same]] = False
    too_old = np.flatnonzero(matches[: _window_start(matches, len(held), window)] < 0)
    fresh[too_old] = False
    return fresh, matches[known[~same]], len(too_old)


def _window_start(matches: Places, held: int, window: int | None) -> int:
    """How many of an export's first rows are older than the window, and must not push newer ones out.

    ``matches`` has each row's place among those held, or -1. Corrected rows are held out of their order.
    """
    places = matches[matches >= 0]
    if window is None or held + len(matches) - len(places) <= window or not len(places):
        return 0
    oldest_first = np.sign(np.diff(places)).sum() >= 0
    oldest = int(np.argmax(matches == 0))  # 0 if the export lacks it
    return max(oldest, len(matches) - window) if oldest_first else 0


def copies(held: TableRows, wanted: TableRows) -> Places:
    """For each wanted row, the held one with the same key, or without a key the same cells; else -1.

    Of identical rows the newest are taken, one for each that is wanted.
    """
    both = held.joined(wanted)
    if (key := key_column(held)) is not None:
        return _places_by_key(both.codes(key), len(held))
    hashes = _fingerprints(both)
    mine, theirs = (pd.Series(each) for each in np.split(hashes, [len(held)]))
    mine_numbered = pd.MultiIndex.from_arrays([mine, mine.groupby(mine).cumcount(ascending=False)])
    return mine_numbered.get_indexer(pd.MultiIndex.from_arrays([theirs, theirs.groupby(theirs).cumcount()]))


def repeated_run(held: TableRows, new: TableRows) -> int | None:
    """Where ``new`` starts to repeat a run of held rows, as a retried or overlapping file would."""
    mine, theirs = np.split(_fingerprints(held.joined(new)), [len(held)])
    shared = min(len(mine), len(theirs))
    if shared >= _SHORTEST_RETRY and np.array_equal(mine[-shared:], theirs[-shared:]):
        return len(theirs) - shared
    if shared < LONG_RUN:
        return None
    my_runs, their_runs = (sliding_window_view(each, LONG_RUN) for each in (mine, theirs))
    starts = pd.Index(_row_hashes(their_runs)).isin(_row_hashes(my_runs)).nonzero()[0]
    varied = np.diff(np.sort(their_runs[starts]), axis=1).all(axis=1)
    return int(starts[varied.argmax()]) if varied.any() else None


def _places_by_key(codes: Places, count: int) -> Places:
    """For each code after the first ``count``, the position of the same among those, or -1."""
    places = np.full(codes.max(initial=0) + 2, -1)
    places[codes[:count]] = np.arange(count)
    return places[codes[count:]]


def _fingerprints(rows: TableRows) -> NDArray[np.uint64]:
    # 0 and -0 are one value, and so are all NaNs.
    return _row_hashes(np.where(np.isnan(rows.cells), np.nan, rows.cells + 0.0).T)


def _row_hashes(matrix: NDArray[Any]) -> NDArray[np.uint64]:
    return pd.util.hash_pandas_object(pd.DataFrame(matrix), index=False).to_numpy()
