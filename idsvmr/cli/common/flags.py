"""How the command line spells the library's options."""

import shlex

from idsvmr.base import Option, worded

_SPELLINGS = {
    "C": "-C",
    "n_jobs": "--threads",
    "ranges": "--range",
    "column_weights": "--column-weight",
    "folder": "--data",
}
_LONGEST_VALUE = 60  # characters


def flag(name: str) -> str:
    return _SPELLINGS.get(name, "--" + name.replace("_", "-"))


def spelled(option: Option) -> str:
    """As it would be typed in a shell.

    >>> print(*map(spelled, [Option("text", "zip code"), Option("scale", False), Option("n_jobs")]))
    --text 'zip code' --no-scale --threads
    """
    name, value = option
    if value is None or isinstance(value, bool):
        return flag(f"no_{name}" if value is False else name)
    text = str(value)
    return (
        f"{flag(name)} {shlex.quote(text) if text.isprintable() and len(text) <= _LONGEST_VALUE else 'NAME'}"
    )


def with_flags(said: str | BaseException) -> str:
    """A note or an error from the library, in the command line's terms."""
    return worded(said, spelled)
