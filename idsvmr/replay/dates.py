"""A scene's dates, which are days since 1970, as text and as numpy's dates."""

from datetime import datetime
from typing import Any

import numpy as np

DAY = 86_400e6  # microseconds, in which tables hold dates
_LIMITS = -719_162, 2_932_896  # the years 1 to 9999


def as_dates(days: Any, unit: str = "ms") -> Any:
    """Rounded to this unit, which is a day or less."""
    in_a_day = np.timedelta64(1, "D") / np.array(1, f"m8[{unit}]")
    return np.round(np.clip(days, *_LIMITS) * in_a_day).astype(np.int64).astype(f"M8[{unit}]")


def as_days(dates: Any) -> Any:
    return np.asarray(dates, "M8[us]").astype(np.int64) / DAY


def date_texts(dates: Any, units: tuple[str, ...] = ("Y", "M", "D", "m", "s")) -> list[str]:
    """All in the first of these units that loses nothing, or else in milliseconds.

    >>> date_texts(as_dates([0, 31])), date_texts(as_dates([1.5]))
    (['1970-01', '1970-02'], ['1970-01-02 12:00'])
    """
    unit = next((unit for unit in units if (dates.astype(f"M8[{unit}]") == dates).all()), "ms")
    return [str(each).replace("T", " ") for each in dates.astype(f"M8[{unit}]")]


def typed_days(text: str) -> float:
    """
    >>> typed_days("1970-01-02 12:00")
    1.5
    """
    date = datetime.fromisoformat(text.strip())
    if date.tzinfo:
        raise ValueError("a scene's dates have no time zone")
    return float(as_days(date))
