"""Declaring a setting as a field of a dataclass, with all that any front end needs to know of it.

>>> @dataclass
... class Shape:
...     sides: int | None = setting(3, "How many sides.", Values("a whole number", int, words=(None,)))
>>> sides = declarations(Shape)["sides"]
>>> sides.default, sides.parse("4"), sides.parse("none")
(3, 4, None)
>>> check(Shape(sides=2.5))
Traceback (most recent call last):
ValueError: sides must be None or a whole number, not 2.5.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields
from functools import cache
from numbers import Integral, Real
from typing import Any, NamedTuple

from idsvmr.base.options import Option, OptionError, one_or_many

_FAMILIES: dict[type, type] = {float: Real, int: Integral, dict: Mapping}  # which take in numpy's types too


class Values(NamedTuple):
    """What a setting may be: one of some `words`, or a value of a `kind` for which a condition `holds`."""

    description: str = ""  # of the latter
    kind: type | None = None  # float, int or dict
    holds: Callable[[Any], bool] = lambda _: True
    words: tuple[str | None, ...] = ()

    def allow(self, value: Any) -> bool:
        if value is None or isinstance(value, str):
            return value in self.words
        if self.kind is None or isinstance(value, bool) or not isinstance(value, _FAMILIES[self.kind]):
            return False
        return (self.kind is not float or math.isfinite(value)) and self.holds(value)  # type: ignore[arg-type]

    def listed(self, spell: Callable[[str | None], str] = lambda word: word or "none") -> str:
        """All of them in a phrase, by default as they would be typed."""
        *others, last = *map(spell, self.words), *filter(None, [self.description])
        return f"{', '.join(others)} or {last}" if others else last


@dataclass(frozen=True)
class Setting:
    name: str
    default: Any
    help: str
    values: Values

    def parse(self, typed: str | Sequence[str]) -> Any:
        """The value that a user means by this text. A dict is typed as several, each NAME=X."""
        texts, words = one_or_many(typed), {word or "none": word for word in self.values.words}
        text = " ".join(texts)
        if text in words or self.values.kind is None:  # `check` may have more to say of an unknown word
            return words.get(text, text)
        if self.values.kind is dict:
            return named_numbers(self.name, texts, self.values._replace(description="LABEL=X").listed())
        with suppress(ValueError):
            if self.values.allow(value := self.values.kind(text)):
                return value
        raise OptionError(Option(self.name), f" takes {self.values.listed()}, not {text!r}")


def named_numbers(option: str, texts: Sequence[str], form: str = "NAME=X") -> dict[str, float]:
    """
    >>> named_numbers("class_weight", ["fraud=9", ">=50K = 0.5"])
    {'fraud': 9.0, '>=50K': 0.5}
    """
    numbers = {}
    for text in texts:
        name, _, number = (part.strip() for part in text.rpartition("="))
        with suppress(ValueError):
            if name and name not in numbers and 0 <= float(number) < math.inf:
                numbers[name] = float(number)
                continue
        raise OptionError(
            Option(option), f" takes {form}, with one number of 0 or more for each name, not {text!r}"
        )
    return numbers


def setting(default: Any, help: str, values: Values) -> Any:
    return field(default=default, metadata={"help": help, "values": values})


@cache
def declarations(settings_type: Any) -> dict[str, Setting]:
    """The fields of a dataclass that `setting` made, by name."""
    declared = (each for each in fields(settings_type) if each.metadata)
    return {each.name: Setting(each.name, each.default, **each.metadata) for each in declared}


def check(settings: Any, *names: str) -> None:
    """Raise if one of these settings, or by default any, has a value that it may not."""
    declared = declarations(settings.__class__)
    for name in names or declared:
        if not declared[name].values.allow(value := getattr(settings, name)):
            raise ValueError(f"{name} must be {declared[name].values.listed(repr)}, not {value!r}.")
