"""ARFF's tokens and attribute declarations, following the grammar that Weka reads."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from idsvmr.base import shown
from idsvmr.io.dates import from_format
from idsvmr.io.source import Block, check_text
from idsvmr.io.table import TableError, check_shape

_Line = tuple[int, list[str]]  # a line's number and its tokens

# Commas count as white space, and a quote that is never closed ends with its line.
_TOKEN = re.compile(r"""[^\0- ,%'"{}]++|[{}]|'(?:[^'\\]++|\\.?)*+'?|"(?:[^"\\]++|\\.?)*+"?|%.*""")
_QUOTED = re.compile(r"""(.)((?:\\.|(?!\1).)*+)""")
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[0-7]{1,2}|.)")
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_DATA_KEYWORD = re.compile(r"""^[\0- ,]*['"]?@data['"]?""", re.IGNORECASE)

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
    labels: tuple[str, ...] = ()  # the first is the value of a cell that a sparse row leaves out
    date_format: str = ""  # in Java's notation
    members: tuple["Attribute", ...] = ()  # of a relational attribute


def tokens(line: str) -> list[str]:
    """Split a line, and drop its comment. Tokens keep their quotes, as ? differs from '?', and { from '{'."""
    words = _TOKEN.findall(line)
    return words[:-1] if words and words[-1][0] == "%" else words


def unquoted(word: str) -> str:
    r"""The text that a token stands for.

    >>> [unquoted(word) for word in tokens(r"1.5, 'it\'s' 'a b' % a comment")]
    ['1.5', "it's", 'a b']
    """
    if word[0] not in "'\"":
        return word
    if "\\" not in word:
        return word[1:].removesuffix(word[0])
    return _ESCAPE.sub(_unescaped, _QUOTED.findall(word)[0][1])


def _unescaped(match: re.Match[str]) -> str:
    code = match[1]
    return chr(int(code, 8)) if code[0] in "01234567" else _CONTROLS.get(code, code)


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


def split_header(blocks: Iterator[Block]) -> tuple[list[Attribute], Iterator[Block]]:
    """Read the declarations, and return them with the blocks that follow @data."""
    number, end, line, unread = 0, 0, "", io.StringIO()

    def lines() -> Iterator[_Line]:
        nonlocal number, end, line, unread
        for block in blocks:
            end, unread = block.end, io.StringIO(block.text)
            for number, line in enumerate(unread, block.line):
                if words := tokens(line[:-1]):
                    check_text("".join(map(unquoted, words)), number)
                    yield number, words

    _, words = _next(header := lines(), "@relation")
    if _keyword(words) != "@relation" or len(words) != 2:
        raise TableError(f"line {number}: expected @relation and one name, in quotes if it has spaces")
    attributes = _attributes(header, "@data")
    first_row = _DATA_KEYWORD.sub("", line).lstrip(" \t\n")  # it may share the keyword's line
    return attributes, chain([Block(number + (not first_row), end, first_row + unread.read())], blocks)


def _next(lines: Iterator[_Line], wanted: str) -> _Line:
    if line := next(lines, None):
        return line
    raise TableError(f"the ARFF file ends before {wanted}")


def _keyword(words: list[str]) -> str:
    return unquoted(words[0]).lower()


def _attributes(lines: Iterator[_Line], end: str) -> list[Attribute]:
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
        raise TableError(f"line {number}: expected {wanted}, not {shown(unquoted(words[0]))}")
    return list(attributes.values())


def _attribute(number: int, words: list[str]) -> Attribute:
    if len(words) < 3:
        raise TableError(f"line {number}: @attribute needs a name and a type")
    name, declared, rest = unquoted(words[1]), unquoted(words[2]).lower(), words[3:]
    if "{" in rest and rest[rest.index("{") :][2:] != ["}"]:
        raise TableError(f"line {number}: a brace opens, but not around an attribute's weight")
    if words[2] == "{":
        if "}" not in rest:
            raise TableError(f"line {number}: the list of labels does not end in }}")
        labels = tuple(map(unquoted, rest[: rest.index("}")]))
        if len(set(labels)) < len(labels):
            raise TableError(f"line {number}: a label is declared twice; a label with spaces needs quotes")
        return Attribute(name, "nominal", labels=labels)
    if declared in ("numeric", "real", "integer"):
        return Attribute(name, "numeric")
    if declared in ("string", "relational"):
        return Attribute(name, declared)
    if declared == "date":
        return Attribute(name, "date", date_format=_date_format(number, rest))
    cause = f"{shown(unquoted(words[2]))} is not an attribute type; a name with spaces needs quotes"
    raise TableError(f"line {number}: {cause}")


def _date_format(number: int, words: list[str]) -> str:
    java = unquoted(words[0]) if words and words[0] not in ("{", "}", "?") else _ISO_DATE
    try:
        from_format(["0"], strptime_format(java))
    except (KeyError, ValueError, re.error):  # an unknown letter, or a field given twice
        raise TableError(f"line {number}: the date format {shown(java)} is not supported") from None
    return java
