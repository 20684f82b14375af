"""The text that Weka shows for a trained model."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from idsvmr.base import value_text
from idsvmr.weka.options import in_weka_terms, spelled


class Summary(NamedTuple):
    title: str
    facts: Mapping[str, str]
    notes: Sequence[str]
    table: Sequence[str] = ()  # lines to show between the facts and the notes

    def text(self, options: Collection[str]) -> str:
        """
        >>> Summary("BAR", {"Target": "price"}, ["A note."]).text([]).splitlines()
        ['BAR', '', 'Target:    price', '', 'A note.']
        """
        width = max([len("Settings"), *map(len, self.facts)]) + 3
        below = "\n" + " " * width
        facts = [f"{name}:".ljust(width) + fact.replace("\n", below) for name, fact in self.facts.items()]
        notes = [in_weka_terms(note, options) for note in self.notes]
        paragraphs = filter(None, ([self.title], facts, self.table, notes))
        return "\n\n".join(map("\n".join, paragraphs)) + "\n"


def settings_line(settings: Mapping[str, Any], tuned: bool) -> str:
    """
    >>> settings_line({"C": 2.0, "kernel": "rbf", "gamma": 2 / 3}, tuned=True)
    'C = 2, kernel = rbf, gamma = 0.6667 (tuned by cross-validation)'
    """
    parts = (f"{spelled(name)} = {value_text(value, 4)}" for name, value in settings.items())
    return ", ".join(parts) + " (tuned by cross-validation)" * tuned
