"""A C path as its reader sees it."""

from bisect import bisect_left
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from idsvmr.analysis.c_path.pieces import Piece
from idsvmr.analysis.tracing import Frame
from idsvmr.base import Floats
from idsvmr.model import Pair

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_VALUES = 2**27  # a gigabyte of θ
_MOST_CORNERS = 1000  # in a plot


class CPath:
    """One machine's breakpoints. Between two of them θ and w₀ are linear in C.

    Attributes
    ----------
    Cs : the path's two ends and, in order between them, each C at which a row changes set.
        While S is empty, so is each C at which another row comes to limit w₀.
    w0 : the intercept at each. Where S is empty it is in the middle of its interval, as in a fit.
    theta : a line for each of `Cs` and a column for each of `ids`, computed when first read.
    ids : the rows that take part.
    pair : the two classes, of which a positive value favours the second; None in regression.

    Examples
    --------
    >>> from idsvmr import IncrementalSVR
    >>> path = IncrementalSVR(kernel="linear").fit([[0], [2]], [0, 2]).c_path(0.1, 10)
    >>> path.Cs.round(3), path.theta[:, 1].round(3)
    (array([ 0.1 ,  0.45, 10.  ]), array([0.1 , 0.45, 0.45]))
    >>> path.model_at(0.25).decision([[2]])
    array([1.5])
    """

    def __init__(self, pair: Pair, stretches: list[list[Piece]]) -> None:
        self._pieces = [piece for stretch in stretches for piece in stretch]
        first, ends = self._pieces[0], [stretch[-1] for stretch in stretches]
        self._points = [(first.segment, 0.0), *((end.segment, 1.0) for end in ends)]
        self.pair, self.ids = pair, first.segment.path.traced.ids.copy()
        self.Cs = np.array([first.low, *(end.high for end in ends)])
        self.w0 = np.array([first.segment.w0s[0], *(end.segment.w0s[1] for end in ends)])

    def __repr__(self) -> str:
        return f"<CPath from {self.Cs[0]:g} to {self.Cs[-1]:g}, breakpoints between: {len(self.Cs) - 2:,}>"

    @cached_property
    def theta(self) -> Floats:
        return self.theta_of(self.ids)

    def theta_of(self, ids: ArrayLike) -> Floats:
        """The columns of `theta` for some rows, which serves when all would not fit in memory."""
        wanted = np.ravel(ids)
        if len(unknown := np.setdiff1d(wanted, self.ids)):
            raise ValueError(f"No row with id {unknown[0]} takes part in this path.")
        if len(self.Cs) * len(wanted) > MAX_VALUES:
            raise MemoryError(
                f"θ of {len(wanted):,} rows at {len(self.Cs):,} breakpoints is over the limit of "
                f"{MAX_VALUES:,} values. Ask theta_of for fewer rows, or narrow the range of C."
            )
        places, columns = np.unique(self.ids.searchsorted(wanted), return_inverse=True)
        theta = np.empty((len(self.Cs), len(wanted)))
        for k, (segment, share) in enumerate(self._points):
            theta[k] = segment.solution(share, places)[1][columns]
        return theta

    def model_at(self, C: float) -> Frame:
        """The exact machine at any C on the path."""
        if not self.Cs[0] <= C <= self.Cs[-1]:
            raise ValueError(f"C must be from {self.Cs[0]:g} to {self.Cs[-1]:g} on this path, not {C!r}.")
        segment, low, high = self._pieces[bisect_left(self._pieces, C, key=lambda piece: piece.high)]
        return replace(segment.frame(max(C - low, 0.0) / (high - low) if low < high else 1.0), C=C)

    def Cs_to_draw(self, most: int, more: int) -> Floats:
        """Up to `most` breakpoints, and `more` values besides: θ is straight between them, but not θ / C."""
        return np.union1d(self.Cs[:: 1 + len(self.Cs) // most], np.geomspace(self.Cs[0], self.Cs[-1], more))

    def plot(self, figure: "Figure | None" = None) -> "Figure":
        """Draw θ, the sizes of the sets and w₀ against C, on a new pyplot figure unless one is given."""
        from idsvmr.analysis.c_path.drawing import draw  # matplotlib is slow to import

        return draw(map(self.model_at, self.Cs_to_draw(_MOST_CORNERS, 200)), self.ids, self.Cs[1:-1], figure)
