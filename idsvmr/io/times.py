"""Times of day and durations as people and programs write them, read as seconds."""

import re
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal

import numpy as np

from idsvmr.io import dates

_SECONDS_IN = {"weeks": 604_800, "days": 86_400, "hours": 3600, "minutes": 60, "seconds": 1}
_HOUR, _SIXTY = r"(?:[01]?\d|2[0-3])", r"[0-5]\d"
_FRACTION = r"[.,]\d{1,9}"
_AMOUNT = rf"\d{{1,9}}(?:{_FRACTION})?"
_MINUTES, _SECONDS = rf"(?P<minutes>{_SIXTY})", rf"(?P<seconds>{_SIXTY}(?:{_FRACTION})?)"
# pandas.to_timedelta cannot stand in for these: it refuses 08:30 and 8:30 PM, and takes 5 for nanoseconds.
_SPELLINGS = [
    re.compile(spelling, re.IGNORECASE | re.ASCII)
    for spelling in (
        rf"(?P<minus>-)?(?P<hours>\d{{1,6}}):{_MINUTES}(?::{_SECONDS})?",  # 08:30, 36:00:00
        rf"(?P<minus>-)?(?P<minutes>\d\d?):(?P<seconds>{_SIXTY}{_FRACTION})",  # a lap of 1:02.5
        rf"(?P<hours>0?\d|1[0-2])(?:[:.]{_MINUTES}(?:[:.]{_SECONDS})?)?[ \xa0\u202f]?(?P<half>[ap])\.?m\.?",
        rf"(?P<hours>{_HOUR})\.{_MINUTES}\.(?P<seconds>{_SIXTY})",  # 18.00.00
        rf"(?P<days>-?\d{{1,9}}) days?(?:,? \+?(?P<hours>{_HOUR}):{_MINUTES}:{_SECONDS})?",  # 1 day, 2:03:04
        rf"(?P<minus>-)?P(?=T?\d)(?:(?P<weeks>{_AMOUNT})W)?(?:(?P<days>{_AMOUNT})D)?"  # PT1H30M
        rf"(?:T(?:(?P<hours>{_AMOUNT})H)?(?:(?P<minutes>{_AMOUNT})M)?(?:(?P<seconds>{_AMOUNT})S)?)?",
        rf"(?=\d\d){_HOUR}:{_SIXTY}:{_SIXTY}(?:{_FRACTION})?(?P<zone>(?-i:Z)|[+-][01]\d(?::?{_SIXTY})?)",
    )
]
# One pattern without the names, as most texts that are tried are no times, and should fail fast.
TIME = re.compile(
    re.sub(r"\?P<\w+>", "?:", "|".join(spelling.pattern for spelling in _SPELLINGS)), re.IGNORECASE | re.ASCII
)
_DOTTED = re.compile(r"\d\d?\.\d\d\.\d\d")
_PAIR = re.compile(r"(?:0|[1-9]\d*):-?(?:0|[1-9]\d*)(?:\.\d+)?")  # no zero pads it, so it may be a score
_TIME_OF_DAY = re.compile(rf"{_HOUR}:{_SIXTY}")
_DAYS = re.compile(r"\d+ days?", re.IGNORECASE)
_PAST_A_DAY = re.compile(rf"(?:2[5-9]|[3-5]\d):{_SIXTY}")


def are_lookalikes(texts: Sequence[str]) -> bool:
    """Tell whether texts, most of which have the form of times, are more likely something else.

    >>> [are_lookalikes(texts) for texts in (["16:10", "16:9"], ["13.05.21"], ["16:10", "9:05"])]
    [True, True, False]
    """
    timelike = list(filter(TIME.fullmatch, texts))
    if all(map(_DOTTED.fullmatch, timelike)):
        return _may_be_dates(texts, len(timelike))
    if all(map(_PAIR.fullmatch, timelike)):  # scores, ratios or LIBSVM's index:value
        return not all(map(_TIME_OF_DAY.fullmatch, filter(_PAIR.fullmatch, texts)))
    return len(timelike) < len(texts) and all(map(_DAYS.fullmatch, timelike))  # "2 days" beside "1 week"


def _may_be_dates(texts: Sequence[str], times: int) -> bool:
    """Times must fit clearly more of the texts than dates do, so that a mistyped date is still refused."""
    fitting = max(np.count_nonzero(~np.isnat(dates.values(texts, order))) for order in dates.ORDERS)
    return bool(fitting > 0.75 * times)


def unclear(texts: Sequence[str]) -> str | None:
    """Find a 58:30 beside a 1:02:03. It is likely minutes and seconds, but alone it would be hours."""
    has_seconds = any(text.count(":") == 2 for text in texts)
    return next(filter(_PAST_A_DAY.fullmatch, texts), None) if has_seconds else None


def seconds(text: str) -> float:
    """Convert a text that matches `TIME`. A time with a zone becomes UTC.

    >>> seconds("8:30 PM"), seconds("-1 days +23:59:58.5"), seconds("PT1.5H")
    (73800.0, -1.5, 5400.0)
    """
    part = next(filter(None, (spelling.fullmatch(text) for spelling in _SPELLINGS))).groupdict()
    if "zone" in part:
        return datetime.fromisoformat(f"1970-01-01T{text}").timestamp() % _SECONDS_IN["days"]
    if "half" in part:
        part["hours"] = str(int(part["hours"]) % 12 + 12 * (part["half"].lower() == "p"))
    amounts = ((part[unit], size) for unit, size in _SECONDS_IN.items() if part.get(unit))
    total = sum(Decimal(amount.replace(",", ".")) * size for amount, size in amounts)  # rounded only once
    return float(-total if part.get("minus") else total)
