"""ARFF's tokens and attribute declarations, following the grammar that Weka reads."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

from idsvmr.io.dates import from_format
from idsvmr.io.source import check_text
from idsvmr.io.table import TableError, check_shape, shown


class Mark(Enum):
    """A token that means something else when it is quoted."""

    OPEN = "{"
    CLOSE = "}"
    MISSING = "?"


Token = str | Mark
Line = tuple[int, list[Token]]

# Commas count as white space, and a quote that is never closed ends with its line.
_TOKEN = re.compile(r"""[^\0- ,%'"{}]+|[{}]|'(?:[^'\\]|\\.?)*+'?|"(?:[^"\\]|\\.?)*+"?|%.*""")
_QUOTED = re.compile(r"""(.)((?:\\.|(?!\1).)*+)""")
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[0-7]{1,2}|.)")
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_MARKS = {mark.value: mark for mark in Mark}

_DATE_PART = re.compile(r"'[^']*'|([A-Za-z])\1*|.")
_DATE_LETTERS = {
    "y": "%Y", "yy": "%y", "yyy": "%Y", "M": "%m", "MMM": "%b", "MMMM": "%B", "d": "%d", "D": "%j",
    "E": "%a", "EEEE": "%A", "H": "%H", "h": "%I", "a": "%p", "m": "%M", "s": "%S", "SSS": "%f",
    "z": "%Z", "Z": "%z", "X": "%z",
}  # fmt: skip
_ISO_DATE = "yyyy-MM-dd'T'HH:mm:ss"


@dataclass(frozen=True)
class Attribute:
    name: str
    type: str  # numeric, nominal, string, date or relational
    labels: tuple[str, ...] = ()
    date_format: str = ""  # in Java's notation
    members: tuple["Attribute", ...] = ()  # of a relational attribute


def tokens(line: str) -> list[Token]:
    r"""Split one line.

    >>> tokens(r"1.5, 'it\'s' ? '?' % a comment")
    ['1.5', "it's", <Mark.MISSING: '?'>, '?']
    """
    return [_unquoted(word) if word[0] in "'\"" else _MARKS.get(word, word) for word in raw_tokens(line)]


def raw_tokens(line: str) -> list[str]:
    """Split one line, leaving out its comment but keeping quotes and escapes."""
    words = _TOKEN.findall(line)
    return words[:-1] if words and words[-1][0] == "%" else words


def _unquoted(word: str) -> str:
    if "\\" not in word:
        return word[1:].removesuffix(word[0])
    return _ESCAPE.sub(_unescaped, _QUOTED.findall(word)[0][1])


def _unescaped(match: re.Match[str]) -> str:
    code = match[1]
    return chr(int(code, 8)) if code[0] in "01234567" else _CONTROLS.get(code, code)


def spelled(token: Token) -> str:
    return token.value if isinstance(token, Mark) else token


def strptime_format(java: str) -> str:
    """Translate a format of Java's SimpleDateFormat; raise KeyError on a letter without a counterpart.

    >>> strptime_format("yyyy-MM-dd'T'HH:mm")
    '%Y-%m-%dT%H:%M'
    """

    def translate(match: re.Match[str]) -> str:
        part = match[0]
        if not match[1]:
            return (part.strip("'") or "'").replace("%", "%%")
        while len(part) > 1 and part not in _DATE_LETTERS:
            part = part[:-1]
        return _DATE_LETTERS[part]

    return _DATE_PART.sub(translate, java)


def read_header(lines: Iterator[Line]) -> list[Attribute]:
    """Take lines that have tokens, up to and including the one with @data."""
    number, words = _next(lines, "@relation")
    if _keyword(words) != "@relation" or len(words) != 2:
        raise TableError(f"line {number}: expected @relation and one name, in quotes if it has spaces")
    return _attributes(lines, "@data")


def _next(lines: Iterator[Line], wanted: str) -> Line:
    for number, words in lines:
        check_text("".join(map(spelled, words)), number)
        return number, words
    raise TableError(f"the ARFF file ends before {wanted}")


def _keyword(words: list[Token]) -> str:
    return spelled(words[0]).lower()


def _attributes(lines: Iterator[Line], end: str) -> list[Attribute]:
    attributes: dict[str, Attribute] = {}
    number, words = _next(lines, end)
    while _keyword(words) == "@attribute":
        attribute = _attribute(number, words)
        if attribute.name in attributes:
            raise TableError(f"line {number}: attribute {shown(attribute.name)} is declared twice")
        if attribute.type == "relational":
            if end != "@data":
                raise TableError(f"line {number}: a relational attribute cannot hold another")
            attribute = Attribute(attribute.name, "relational", members=tuple(_attributes(lines, "@end")))
        attributes[attribute.name] = attribute
        check_shape(0, len(attributes))
        number, words = _next(lines, end)
    if _keyword(words) != end or not attributes:
        wanted = f"@attribute or {end}" if attributes else "@attribute"
        raise TableError(f"line {number}: expected {wanted}, not {shown(spelled(words[0]))}")
    return list(attributes.values())


def _attribute(number: int, words: list[Token]) -> Attribute:
    if len(words) < 3:
        raise TableError(f"line {number}: @attribute needs a name and a type")
    name, declared, rest = spelled(words[1]), spelled(words[2]).lower(), words[3:]
    if Mark.OPEN in rest and rest[rest.index(Mark.OPEN) :][2:] != [Mark.CLOSE]:
        raise TableError(f"line {number}: a brace opens, but not around an attribute's weight")
    if words[2] is Mark.OPEN:
        return Attribute(name, "nominal", labels=_labels(number, rest))
    if declared in ("numeric", "real", "integer"):
        return Attribute(name, "numeric")
    if declared in ("string", "relational"):
        return Attribute(name, declared)
    if declared == "date":
        return Attribute(name, "date", date_format=_date_format(number, rest))
    raise TableError(
        f"line {number}: {shown(spelled(words[2]))} is not an attribute type; a name with spaces needs quotes"
    )


def _labels(number: int, words: list[Token]) -> tuple[str, ...]:
    if Mark.CLOSE not in words:
        raise TableError(f"line {number}: the list of labels does not end in }}")
    labels = tuple(map(spelled, words[: words.index(Mark.CLOSE)]))
    if len(set(labels)) < len(labels):
        raise TableError(f"line {number}: a label is declared twice; a label with spaces needs quotes")
    return labels


def _date_format(number: int, words: list[Token]) -> str:
    java = words[0] if words and isinstance(words[0], str) else _ISO_DATE
    try:
        from_format(["0"], strptime_format(java))
    except (KeyError, ValueError, re.error):  # an unknown letter, or a field given twice
        raise TableError(f"line {number}: the date format {shown(java)} is not supported") from None
    return java
