"""Text for people: names and numbers, and users' text kept as text in a terminal or a spreadsheet."""

import re
import unicodedata

SET_NAMES = {"S": "support", "E": "error", "O": "other", "c": "candidate"}
SYMBOLS = {"epsilon": "ε", "gamma": "γ", "w0": "w₀"}  # other quantities go by their names
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|[-+]", re.ASCII)
_REORDERING = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\u2028\u2029"


def printable(text: str) -> str:
    r"""Spell out the characters that would steer a terminal.

    >>> print(printable("café\x1b[2J\n"))
    café\x1b[2J\n
    """
    if text.isprintable():
        return text
    return "".join(
        ascii(each)[1:-1] if unicodedata.category(each) in ("Cc", "Cs") or each in _REORDERING else each
        for each in text
    )


def spreadsheet_text(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula.

    >>> print(*map(spreadsheet_text, ["=1+1", "-1", "-", "@home", "a=b"]))
    '=1+1 -1 - '@home a=b
    """
    text = printable(text)
    return "'" + text if text.lstrip().startswith(tuple("=+-@")) and not _NUMBER.fullmatch(text) else text


def number_text(number: float) -> str:
    """Write a number at full precision, and a whole one without its point."""
    return repr(float(number) + 0.0).removesuffix(".0")


def label_text(label: str | float) -> str:
    return label if isinstance(label, str) else number_text(label)


def value_text(value: object, digits: int = 6) -> str:
    """A float to this many significant digits, and anything else as a user would type it."""
    if isinstance(value, dict):
        pairs = (f"{printable(str(name))}={value_text(each, digits)}" for name, each in value.items())
        return ", ".join(pairs) or "none"
    return f"{value:.{digits}g}" if isinstance(value, float) else "none" if value is None else str(value)


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.{2 if seconds < 0.01 else 0}f} ms"


def shown(text: str) -> str:
    """Quote a file's text for a message: short, on one line and without control characters."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def folded(name: str) -> str:
    """The form in which column names are compared."""
    return unicodedata.normalize("NFC", " ".join(name.split())).casefold()


def rounded(number: float, digits: int = 3) -> str:
    """To this many significant digits, with no exponent for numbers such as 1000."""
    return f"{float(f'{number:.{digits}g}') + 0.0:.12g}"


def shortened(name: str, length: int) -> str:
    return name if len(name) <= length else name[: length - 1] + "…"
