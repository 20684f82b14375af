"""The two types of array that compiled code takes."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Floats = NDArray[np.float64]
    Ints = NDArray[np.int64]
else:  # so that the command line's help need not import numpy
    Floats = Ints = Any
