"""Dates as people write them, respelled as ISO 8601 for pandas to check and convert."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

ORDERS = ("dmy", "mdy", "ymd")

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:n]: str(i) for i, name in enumerate(_MONTH_NAMES.split(), 1) for n in (3, 4, 9)}
_MONTH = f"(?:{'|'.join(_MONTHS)})"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<y>\d{4}|\d\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_TIME = (
    r"(?:(?:T|,? +)(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:[.,]\d{1,9})?)?)"
    r"(?:[ \u202f]?(?P<half>[ap]m))? ?(?P<zone>Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?)?"
)
# dateutil cannot stand in for these: it takes "May" and "10-19" for dates, and swaps day and month to fit.
_SPELLINGS = [
    re.compile(_WEEKDAY + date + _TIME, re.IGNORECASE | re.ASCII)
    for date in (
        r"(?P<y>\d{4})([-/.])(?P<m>\d\d?)\2(?P<d>\d\d?)",  # 2024/1/31
        r"(?P<first>\d\d?)([-/]|\. ?)(?P<second>\d\d?)\2(?P<third>\d{4}|\d\d)",  # 31.01.24, 1/31/2024
        rf"{_DAY}\.?[-/ ]?(?P<m>{_MONTH})[.,]?[-/ ]?{_YEAR}",  # 31 Jan 2024, 31JAN24
        rf"(?P<m>{_MONTH})\.?[-/ ]{_DAY},?[-/ ]{_YEAR}",  # January 31st, 2024
        rf"(?P<y>\d{{4}})[-/ ](?P<m>{_MONTH})(?:[-/ ]{_DAY})?",  # 2024-Jan-31, 2024 Jan
        r"(?P<y>(?:1[6-9]|2[01])\d\d)[-/](?P<m>0[1-9]|1[0-2])",  # 2024-01
        rf"(?P<m>{_MONTH}|(?:0[1-9]|1[0-2])(?=/))[-/ ](?P<y>(?:1[6-9]|2[01])\d\d)",  # Jan 2024, 01/2024
    )
]
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?", re.ASCII)
_CENTURY_PIVOT = 69  # as in POSIX: 68 is 2068, and 69 is 1969


def match(text: str) -> re.Match[str] | None:
    """Match what has the form of a date, even an impossible one."""
    return next(filter(None, (spelling.fullmatch(text) for spelling in _SPELLINGS)), None)


def needs_order(text: str) -> bool:
    return _SPELLINGS[1].fullmatch(text) is not None


def values(texts: Sequence[str], order: str) -> NDArray[np.datetime64]:
    """Convert, giving NaT for what is no date. Times with a zone become UTC.

    >>> print(*values(["3/4/2024 1:30 PM", "4 Mar 24", "31/2/2024"], "dmy").astype("datetime64[m]"))
    2024-04-03T13:30 2024-03-04T00:00 NaT
    """
    iso = [text if _ISO.fullmatch(text) else _respelled(text, order) for text in texts]
    return from_format(iso, "ISO8601")


def from_format(texts: Sequence[str], form: str) -> NDArray[np.datetime64]:
    # pandas reads the words "now" and "today" as dates, whatever the format.
    texts = ["" if text in ("now", "today") else text for text in texts]
    dates = pd.to_datetime(texts, format=form, errors="coerce", utc=True, cache=False)
    return dates.tz_localize(None).as_unit("us").to_numpy()


def _respelled(text: str, order: str) -> str:
    if not (found := match(text)):
        return ""
    part = found.groupdict(default="")
    if "first" in part:
        part |= zip(order, found.group("first", "second", "third"), strict=True)
    year, month, day = part["y"], _MONTHS.get(part["m"].lower(), part["m"]), part.get("d") or "1"
    if len(year) == 2:
        year = ("19" if int(year) >= _CENTURY_PIVOT else "20") + year
    hour = int(part["hour"] or 0)
    if part["half"] and hour <= 12:
        hour = hour % 12 + 12 * (part["half"].lower() == "pm")
    zone = "" if part["zone"].isalpha() else part["zone"]
    rest = part["rest"].replace(",", ".")[:13] or ":00"  # to the microsecond
    return f"{year}-{month:0>2}-{day:0>2}T{hour:02}{rest}{zone}" if len(year) == 4 and len(day) < 3 else ""
