"""A trace as its reader sees it."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from idsvmr.analysis.tracing import ratios
from idsvmr.analysis.tracing.events import Event
from idsvmr.analysis.tracing.frames import Frame
from idsvmr.analysis.tracing.segment import Segment
from idsvmr.base import Floats, Ints

if TYPE_CHECKING:
    import pandas as pd


class Rates(NamedTuple):
    """How fast the model changes during one event, per `unit`. Arrays are aligned with `ids`."""

    ids: Ints
    beta: Floats  #: of θ. On S this is β of equations 19 and 24; it is 1 for c, and b_k on E as C moves
    w0: float  #: the first entry of the paper's β
    gamma: Floats  #: of h: γ of equations 20 and 25
    unit: str


class Entry(NamedTuple):
    event: Event
    segment: Segment
    origin: Segment | None = None  # what a jump leaves behind


class Trace(Sequence[Event]):
    """The events of the calls made within `with model.trace()`, in order.

    Examples
    --------
    >>> from idsvmr import IncrementalSVR
    >>> model = IncrementalSVR(kernel="linear", C=10).fit([[0], [1], [2]], [0, 1, 2])
    >>> with model.trace() as events:
    ...     _ = model.retune(C=0.4)
    >>> print(events[0])
    #0 reached −C: support → error (ΔC = -9.55)
    >>> events.model_at(0).theta.round(3)
    array([-0.45,  0.  ,  0.45])
    """

    def __init__(self) -> None:
        self.entries: list[Entry] = []

    def __len__(self) -> int:
        return len(self.entries)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [entry.event for entry in self.entries[index]]
        return self.entries[index].event

    def __str__(self) -> str:
        """A line for each event, in brackets if it is bookkeeping."""
        return "\n".join(f"[{event}]" if event.bookkeeping else str(event) for event in self)

    def __repr__(self) -> str:
        return f"<Trace of {len(self)} events>"

    def model_at(self, k: int, share: float = 1.0) -> Frame:
        """The machine of event k, this far along its step. The sets change at 1, and so does a jump."""
        if not 0 <= share <= 1:
            raise ValueError(f"share must be from 0 to 1, not {share!r}.")
        _, segment, origin = self.entries[k]
        return origin.frame(1.0) if origin and share < 1 else segment.frame(share)

    def rates(self, k: int) -> Rates:
        """The direction of event k. A shift moves w₀ and every margin alike (equation 26)."""
        event, segment, _ = self.entries[k]
        frame, scale = segment.frame(0.0), segment.path.scale
        dtheta, dh = segment.rates(frame)
        if event.kind == "shift":
            return Rates(frame.ids, dtheta, 1.0, np.ones(len(dh)), event.unit)
        return Rates(frame.ids, dtheta / scale, segment.dw0 / scale, dh / scale, event.unit)

    def competitors(self, k: int) -> list[ratios.Competitor]:
        """Every limit on the length of event k, shortest first."""
        event, segment, _ = self.entries[k]
        return ratios.competitors(segment, event)

    def conditioning(self, k: int) -> float:
        """The condition number of K_SS + κ11ᵀ, which the solver factors for event k. 1 if S is empty."""
        segment = self.entries[k].segment
        traced, members = segment.path.traced, segment.support.where
        if not len(members):
            return 1.0
        K = traced.source.part(members).matrix(traced.source.part(members))
        spectrum = np.linalg.eigvalsh(K + (K.diagonal().max() or 1.0))
        return float(spectrum[-1] / spectrum[0]) if spectrum[0] > 0 else math.inf

    def to_frame(self) -> "pd.DataFrame":
        """A row for each event, and a column for each of its fields."""
        import pandas as pd  # slow to import

        table = pd.DataFrame(list(self), columns=list(Event._fields))
        return table.astype({"row": "Int64"}).rename_axis("event")
