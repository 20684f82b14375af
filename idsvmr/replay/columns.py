"""What a scene's numbers are called, and how they map to the units of the file they came from."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from idsvmr.base import Ints, rounded
from idsvmr.base.taming import tamed, untamed
from idsvmr.model import Pair
from idsvmr.replay.dates import as_dates, date_texts, typed_days

_FARTHEST = 100  # of a tamed number. It stands for about 1e130 spans, and much more would overflow
_NOISE = 1e-13  # of a column's size: what scaling and its inverse may leave of a 0
_HOUR = 1 / 24


class Axis(NamedTuple):
    """A column, whose cells take three forms.

    A *value* is in the file's units. The solver sees x = factor × (value − offset) / scale, with the quotient
    tamed if `is_tamed`. A *place* on a plot is linear in x, and is the value itself unless that is tamed.
    The view starts on x from `low` to `high`. All is fixed with the scene, so a new point rescales no other.

    >>> axis = Axis("income", scale=100, is_tamed=True, factor=0.5)
    >>> x = axis.scaled(5000)
    >>> print(f"{x:.2f}", f"{axis.placed(x):.0f}", axis.text(x))
    1.20 240 5000
    """

    name: str
    low: float = 0.0
    high: float = 1.0
    offset: float = 0.0
    scale: float = 1.0
    is_tamed: bool = False
    factor: float = 1.0
    is_date: bool = False  #: its values are days since 1970

    def shown(self, x: Any) -> Any:
        """The value that x stands for."""
        if not self.is_tamed:
            return self.placed(x)
        return self.offset + self.scale * untamed(np.clip(x / self.factor, -_FARTHEST, _FARTHEST))

    def scaled(self, value: Any) -> Any:
        share = (value - self.offset) / self.scale
        return self.factor * (tamed(np.asarray(share)) if self.is_tamed else share)

    def placed(self, x: Any) -> Any:
        return self.offset + self.unit * x

    def unplaced(self, place: Any) -> Any:
        return (place - self.offset) / self.unit

    def place_of(self, value: Any) -> Any:
        return self.placed(self.scaled(value))

    def value_at(self, place: Any) -> Any:
        return self.shown(self.unplaced(place))

    @property
    def unit(self) -> float:
        """How far apart two places are if their x differ by 1."""
        return self.scale / self.factor

    @property
    def span(self) -> float:
        return self.high - self.low

    def padded(self, share: float = 0.05) -> tuple[float, float]:
        return self.placed(self.low - share * self.span), self.placed(self.high + share * self.span)

    def text(self, x: float, digits: int = 5) -> str:
        value = self.shown(x)
        if self.is_date:
            return date_texts(as_dates([value], "s" if self.scale > _HOUR else "ms"), ("D", "m", "s"))[0]
        is_zero = abs(value) < _NOISE * abs(self.offset)
        return "0" if is_zero else rounded(value, max(digits, len(f"{abs(value):.0f}")))

    def typed(self, text: str) -> float:
        """The x that a text stands for. Raises ValueError if it is no value of this column."""
        value = typed_days(text) if self.is_date else float(text)
        if not math.isfinite(value):
            raise ValueError(f"{text} is not a finite number")
        return float(self.scaled(value))


class Columns(NamedTuple):
    inputs: tuple[Axis, ...]
    target: Axis
    labels: tuple[Any, ...] = ()  #: the classes that may be used, sorted; none in regression
    label_names: tuple[str, ...] = ()

    @property
    def numeric(self) -> tuple[Axis, ...]:
        """The inputs, and the target unless it is a class."""
        return self.inputs if self.labels else (*self.inputs, self.target)

    def codes(self, y: NDArray[Any]) -> Ints:
        """Each label's place in `labels`."""
        return np.searchsorted(np.array(self.labels), y) if len(y) else np.empty(0, np.int64)

    def target_text(self, y: Any) -> str:
        return self.label_names[self.labels.index(y)] if self.labels else self.target.text(y)

    def name_of_pair(self, pair: Pair) -> str:
        return " / ".join(map(self.target_text, pair or ()))
