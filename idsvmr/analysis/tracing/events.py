"""What a trace says about one step."""

from typing import NamedTuple

from idsvmr.base import SET_NAMES, SYMBOLS
from idsvmr.model import Pair


class Event(NamedTuple):
    """The model advances by `step`, and then `row`, if there is one, goes from `source` to `target`.

    The sets are "S", "E", "O", and "c" for a candidate: a row whose θ is being driven, on its way in or out.
    """

    call: int  #: which update of the trace, from 0
    pair: Pair  #: the two classes of the machine; None in regression
    round: int  #: from 0 in each call and pair
    kind: str  #: "migration", "shift", "arrival", "round" or "jump"
    reason: str
    row: int | None = None
    source: str | None = None
    target: str | None = None
    step: float = 0.0
    unit: str = "t"  #: what `step` is a change of: "θc", "C", "ε", "w0", or "t" when several things move
    t: float = 1.0  #: how much of the round is done after this event
    w0: float = 0.0  #: after this event
    bookkeeping: bool = False  #: whether this is a move of our own, which the paper does not make
    boundary: tuple[int, ...] = ()  #: the ids that a round trained on...
    violators: tuple[int, ...] = ()  #: ...and those that broke the KKT conditions after it

    def __str__(self) -> str:
        text = self.reason if self.row is None else f"#{self.row} {self.reason}"
        if self.source and self.target and self.source != self.target:
            text += f": {SET_NAMES[self.source]} → {SET_NAMES[self.target]}"
        if self.kind == "shift" and self.row is not None:
            text = f"S is empty, so w₀ shifted until {text}"
        if self.step and (self.unit != "t" or self.step != 1):
            text += f" (Δ{SYMBOLS.get(self.unit, self.unit)} = {self.step:.4g})"
        return text if self.pair is None else f"{self.pair[0]} / {self.pair[1]}: {text}"
