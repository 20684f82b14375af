"""The library's notes and errors in the window's terms."""

from collections.abc import Callable

from idsvmr.base import Option, printable, worded

Spelling = Callable[[Option], str]  # how the command line writes an option

#: The fields of `ColumnsDialog`, by the option that each sets.
FIELDS = {"target": "Target", "task": "Task", "ignore": "Inputs"}


def in_window_terms(said: str | BaseException, spell: Spelling) -> str:
    """Name each option by its field, or else by its flag, and end by saying where those are found."""
    named: list[Option] = []

    def name(option: Option) -> str:
        if option.name == "input":  # one note may follow another, so each says in brief where to go
            return f"ticking “{option.value}” in File ▸ Open" if option.value else "a tick in File ▸ Open"
        named.append(option)
        if field := FIELDS.get(option.name):
            return f"the {field} field" if option.value is None else f"“{option.value}” in the {field} field"
        return spell(option)

    text = worded(said, name) or "There is not enough memory."  # a MemoryError has no text
    if any(option.name in FIELDS for option in named):
        text = f"{text.removesuffix('.')}. File ▸ Open asks for a table's target, task and inputs."
    if flags := [spell(option) for option in named if option.name not in FIELDS]:
        text = f"{text.removesuffix('.')}. Give such options on the command line: idsvmr gui FILE {flags[0]}"
    return printable(text)
