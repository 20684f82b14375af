"""The curve by which robust scaling draws in long tails: nearly straight from 0 to 1, and logarithmic beyond.

>>> tamed(np.array([0.25, 0.5, 1, 10, 1000])).round(2)
array([0.27, 0.5 , 0.9 , 1.85, 3.4 ])
"""

import numpy as np

from idsvmr.base.arrays import Floats

_BEND = 3
_LARGEST = 1e300  # a value that has overflowed counts as this


def tamed(x: Floats) -> Floats:
    return 0.5 + np.arcsinh(_BEND * (x.clip(-_LARGEST, _LARGEST) - 0.5)) / _BEND


def untamed(x: Floats) -> Floats:
    return 0.5 + np.sinh(_BEND * (x - 0.5)) / _BEND
