"""Numbers as people write them: either decimal mark, grouped digits, currency and per cent."""

import re
from collections.abc import Sequence
from decimal import Decimal

_CURRENCIES = "$€£¥₹"
_GROUPERS = " \xa0\u202f\u2009'’"
_OTHER_MARK = {".": ",", ",": "."}


def _pattern(mark: str) -> re.Pattern[str]:
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{_OTHER_MARK[mark]}{_GROUPERS}][0-9]{{3}})++"
    lakhs = "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if mark == "." else ""  # 12,34,567
    whole = f"(?:[0-9]++|{grouped}{lakhs})"
    digits = rf"(?:{whole}(?:[{mark}][0-9]*+)?|[{mark}][0-9]++)(?:[eE][+-]?[0-9]{{1,4}})?"
    before, after = rf"[{_CURRENCIES}]\s*", rf"\s?[%{_CURRENCIES}]"
    sign = "[-+−]"
    return re.compile(
        rf"-?[0-9]++[{mark}]?[0-9]*+"  # a plain number: the next line covers it, but more slowly
        rf"|{sign}?{digits}(?:{after})?|(?:{sign}{before}|{before}{sign}?){digits}"
        rf"|(?:{before})?\((?:{before})?{digits}(?:{after})?\)"
    )


NUMBER = {mark: _pattern(mark) for mark in ".,"}
ANY_NUMBER = re.compile("|".join(pattern.pattern for pattern in NUMBER.values()))
# "2.5 kg", "CHF 12.50" and "R$ 5,50" count as numbers, so that they are refused and not taken for labels.
_MEASUREMENT = r"[-+]?\d+[.,]\d+ ?[^\d\s.,]{1,5}"
_PRICE = r"(?:[A-Z]{3} |[A-Z]{1,2}\$ ?)-?\d[\d.,']*[.,]\d\d"
QUANTITY = re.compile(f"{ANY_NUMBER.pattern}|{_MEASUREMENT}|{_PRICE}")
_PADDED = re.compile(r"0[0-9]+")
_LONG = re.compile(r"[-+]?[0-9]{16,}")
_LIST_ITEM = re.compile(r"\([0-9]\)")  # (1), (2) and so on, which are not negative numbers
_FOR_FLOAT = {
    mark: str.maketrans(f"{mark}−(", ".--", f"{other}{_GROUPERS}{_CURRENCIES})%")
    for mark, other in _OTHER_MARK.items()
}


def are_codes(texts: Sequence[str]) -> bool:
    """Tell whether these are postcodes, account numbers or the like, which a float would change."""
    if _have_marks(texts):
        return False
    padded = any(map(_PADDED.fullmatch, texts)) and not any(text[0] == "-" for text in texts)
    return padded or any(map(_LONG.fullmatch, texts)) or all(map(_LIST_ITEM.fullmatch, texts))


def too_long(texts: Sequence[str]) -> str | None:
    """Find, among whole numbers, one that a float would round."""
    if _have_marks(texts):
        return None
    return next((text for text in filter(_LONG.fullmatch, texts) if Decimal(text) != float(text)), None)


def _have_marks(texts: Sequence[str]) -> bool:
    return any("." in text or "," in text for text in texts)


def odd_unit(texts: Sequence[str]) -> str | None:
    """Find a number whose currency differs from the others', or that lacks their per cent sign."""
    joined = "".join(texts)
    units = sorted((unit for unit in _CURRENCIES + "%" if unit in joined), key=joined.count)
    if len(units) > 1:
        return next(text for text in texts if units[0] in text)
    return next((text for text in texts if "%" not in text and text != "0"), None) if units == ["%"] else None


def values(texts: Sequence[str], mark: str) -> list[float]:
    """Convert texts that match ``NUMBER[mark]``.

    >>> values(["1.234,5", "(2 €)", "12,5 %"], ",")
    [1234.5, -2.0, 0.125]
    """
    plain = texts if mark == "." else (text.replace(".", "_").replace(",", ".") for text in texts)
    try:  # the usual case, and several times as fast
        return list(map(float, plain))
    except ValueError:
        return [_value(text, mark) for text in texts]


def _value(text: str, mark: str) -> float:
    bare = "".join(text.translate(_FOR_FLOAT[mark]).split())
    return float(Decimal(bare).scaleb(-2)) if "%" in text else float(bare)
