"""Messages that name an option, which each front end spells its own way.

The library knows no flags or dialogs. It names an `Option` inside a `Message`, whose text has the option as a
Python keyword. A front end shows the message through `worded`.

>>> error = OptionError("line 9 looks like totals; pass ", Option("skip_row", 9))
>>> print(error)
line 9 looks like totals; pass skip_row=9
>>> worded(error, lambda option: f"'{option.name.replace('_', ' ')}' in the dialog")
"line 9 looks like totals; pass 'skip row' in the dialog"
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Self


class Option(NamedTuple):
    name: str  #: the keyword that takes it in Python
    value: Any = None  #: the value to give it, if the message advises one

    def __str__(self) -> str:
        return f"`{self.name}`" if self.value is None else f"{self.name}={self.value!r}"


class Message(str):
    """Text made of parts, some of which are options. Join messages with `Message`: + would lose them."""

    parts: tuple[str | Option, ...]

    def __new__(cls, *parts: str | Option) -> Self:
        message = super().__new__(cls, "".join(map(str, parts)))
        message.parts = tuple(each for part in parts for each in getattr(part, "parts", [part]))
        return message


class OptionError(ValueError):
    """An error whose `message` may name the options that would settle it."""

    def __init__(self, *parts: str | Option) -> None:
        self.message = Message(*parts)
        super().__init__(self.message)


def worded(said: str | BaseException, spell: Callable[[Option], str]) -> str:
    """The text of any note or error, with each option in it as `spell` gives it."""
    message = said.message if isinstance(said, OptionError) else said
    if not isinstance(message, Message):
        return str(message)
    return "".join(spell(part) if isinstance(part, Option) else part for part in message.parts)


def one_or_many(given: Any) -> tuple[Any, ...]:
    """
    >>> one_or_many("ab"), one_or_many(["a", "b"]), one_or_many(0), one_or_many(None)
    (('ab',), ('a', 'b'), (0,), ())
    """
    if given is None:
        return ()
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)
