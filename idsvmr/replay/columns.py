"""What a scene's numbers are called, and how they map to the units of the file they came from."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from idsvmr.base import Ints
from idsvmr.model import Pair


class Axis(NamedTuple):
    """A column. The solver sees (value − offset) / scale, and the view starts on `low` to `high` of that.

    All four are fixed with the scene, so that a new point never rescales the others.
    """

    name: str
    low: float = 0.0
    high: float = 1.0
    offset: float = 0.0
    scale: float = 1.0

    def shown(self, value: Any) -> Any:
        return self.offset + self.scale * value

    def scaled(self, value: Any) -> Any:
        return (value - self.offset) / self.scale

    @property
    def span(self) -> float:
        return self.high - self.low

    def padded(self, share: float = 0.05) -> tuple[float, float]:
        return self.shown(self.low - share * self.span), self.shown(self.high + share * self.span)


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
        return self.label_names[self.labels.index(y)] if self.labels else f"{self.target.shown(y):.5g}"

    def name_of_pair(self, pair: Pair) -> str:
        return " / ".join(map(self.target_text, pair or ()))
