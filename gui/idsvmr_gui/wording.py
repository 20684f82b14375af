"""The library's notes and errors in the window's terms."""

from collections.abc import Callable

from idsvmr.base.options import Option, worded
from idsvmr.base.text import printable

Spelling = Callable[[Option], str]  # how the command line writes an option

#: The fields of `ColumnsDialog`, by the option that each sets.
FIELDS = {"target": "Target", "task": "Task", "ignore": "Inputs"}


def in_window_terms(said: str | BaseException, spell: Spelling) -> str:
    """Name each option by its field, or else by its flag, and end by saying where those are found."""
    advice: dict[bool, str] = {}  # one sentence for fields, and one for flags

    def name(option: Option) -> str:
        if field := FIELDS.get(option.name):
            advice.setdefault(True, f"The {field} field is shown when File ▸ Open reads a table.")
            return f"the {field} field" if option.value is None else f"“{option.value}” in the {field} field"
        advice.setdefault(False, f"Give such options on the command line: idsvmr gui FILE {spell(option)}")
        return spell(option)

    text = worded(said, name) or "There is not enough memory."  # a MemoryError has no text
    if advice:
        text = " ".join(
            [text.removesuffix(".") + ".", *(advice[key] for key in sorted(advice, reverse=True))]
        )
    return printable(text)
