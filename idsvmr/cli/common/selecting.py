"""The held rows that --where and --ids name."""

import re
from functools import reduce
from typing import Any

import idsvmr
from idsvmr.base import shown
from idsvmr.cli.common.reports import listed
from idsvmr.cli.common.terminal import say

_IDS = re.compile(r"([0-9]{1,18})(?:-([0-9]{1,18}))?")


def ids_where(model: "idsvmr.TableModel", conditions: list[str]) -> Any:
    import numpy as np

    from idsvmr.io.cells import MISSING
    from idsvmr.tables.matching import lookalikes

    found = []
    for condition in conditions:
        name, equals, value = condition.partition("=")
        if not equals:
            raise ValueError(f"--where takes NAME=VALUE, not {condition!r}")
        found.append(model.ids_where(name, value.strip()))
        if others := lookalikes(model.rows, name, value.strip()):
            say(f"Rows with {listed(list(map(shown, others)))} are not matched by {condition}.")
        if value and value.strip() in MISSING and len(model.ids_where(name, None)):
            say(f"In a file, {shown(value)} is read as a missing cell, and {name}= finds those.")
    if not len(ids := reduce(np.intersect1d, found)):
        raise ValueError(f"no row that the model holds has {' and '.join(conditions)}")
    return ids


def ids_listed(model: "idsvmr.TableModel", listing: str) -> Any:
    """A run may have gaps, but both its ends must be held, so that a mistyped end is an error."""
    import numpy as np

    ids = model.ids_
    chosen = np.zeros(len(ids), bool)
    for part in listing.split(","):
        match = _IDS.fullmatch(part.strip())
        if not match or int(match[2] or match[1]) < int(match[1]):
            raise ValueError(f"--ids takes ids and rising runs, as in 3,7,10-20, not {part!r}")
        first, last = model.state.rows.places([int(match[1]), int(match[2] or match[1])])
        chosen[first : last + 1] = True
    return ids[chosen]
