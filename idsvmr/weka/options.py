"""How Weka spells the library's options."""

import re
from collections.abc import Collection

from idsvmr.base import Option, worded

_LACKING = "\0"  # marks an option that the learner does not have
_ADVICE_WITH_LACKING = re.compile(rf"(; |, or )(?:(?!; |, or ).)*{_LACKING}.*?(?=\.?$)")


def in_weka_terms(said: str | BaseException, offered: Collection[str]) -> str:
    """A note or an error from the library, for a learner with these options.

    Advice follows "; " or ", or ". It is cut from the first piece that needs an option which is not offered.

    >>> from idsvmr.base.options import Message
    >>> note = Message("Too wide; pass ", Option("scale", False), ", or use ", Option("ranges"), ".")
    >>> in_weka_terms(note, ["no-scale"]), in_weka_terms(note, [])
    ('Too wide; pass -no-scale.', 'Too wide.')
    """

    def spell(option: Option) -> str:
        name = "no-" * (option.value is False) + spelled(option.name)
        value = "" if option.value is None or isinstance(option.value, bool) else f" {option.value}"
        return f"-{name}{value}" if name in offered else _LACKING + name

    return _ADVICE_WITH_LACKING.sub("", worded(said, spell)).replace(_LACKING, "")


def spelled(name: str) -> str:
    return name.replace("_", "-")
