"""How each kind of machine is shown and worded. A new kind needs an entry in `PRESENTATIONS`."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np


class Presentation(NamedTuple):
    """The functions turn the solver's θ, y and h into this machine's usual notation. They take arrays too."""

    estimator: str  # its class in sklearn.svm; ours has "Incremental" before that
    needs: str  # what is lacking while there is no model
    path_settings: tuple[str, ...]  # those that the solver follows along a path
    targets_move: bool  # whether a corrected target slides to its new value, as a label cannot
    set_meanings: tuple[str, str, str]  # of O, S and E
    coefficient_name: str
    coefficient: Callable[[Any], Any]  # of θ
    margin_name: str
    margin_symbol: str  # shorter, for a table's heading
    margin_title: str  # for an axis
    margin: Callable[[Any, Any], Any]  # of y and h
    sign: Callable[[Any], Any]  # of y: turns a change of θ or h into one of the coefficient or the margin
    #: Given ε, the KKT conditions as corners (margin, coefficient / C), from the left. Both ends run on flat.
    staircase: Callable[[float], list[tuple[float, float]]]
    kkt_margins: tuple[float, float] | None  # the KKT plane's range, unless it follows the size of the errors
    kkt_shares: tuple[float, float]  # the range of coefficient / C in the KKT plane, with room for a title
    c_path_shares: tuple[float, float]  # the same in the C path's plot


REGRESSION = Presentation(
    estimator="SVR",
    needs="a row is needed",
    path_settings=("C", "epsilon"),
    targets_move=True,
    set_meanings=("θ = 0, inside the tube", "0 < |θ| < C, on the edge", "|θ| = C, outside the tube"),
    coefficient_name="θ",
    coefficient=lambda theta: theta,
    margin_name="h",
    margin_symbol="h",
    margin_title="h = g(x) − y",
    margin=lambda y, h: h,
    sign=lambda y: 1.0,
    staircase=lambda epsilon: [(-epsilon, 1), (-epsilon, 0), (epsilon, 0), (epsilon, -1)],
    kkt_margins=None,
    kkt_shares=(-1.3, 1.6),
    c_path_shares=(-1.2, 1.3),
)
CLASSIFICATION = Presentation(
    estimator="SVC",
    needs="two classes are needed",
    path_settings=("C",),
    targets_move=False,
    set_meanings=("α = 0, beyond the margin", "0 < α < C, on the margin", "α = C, short of the margin"),
    coefficient_name="α",
    coefficient=np.abs,
    margin_name="y · f(x)",
    margin_symbol="y·f",
    margin_title="y · f(x)",
    margin=lambda y, h: y * h + 1,
    sign=lambda y: y,
    staircase=lambda epsilon: [(1, 1), (1, 0)],
    kkt_margins=(-1.4, 3.4),
    kkt_shares=(-0.16, 1.35),
    c_path_shares=(-0.12, 1.16),
)
PRESENTATIONS = {"regression": REGRESSION, "classification": CLASSIFICATION}  # by `Settings.task`
