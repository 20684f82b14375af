"""How the solver's functions are compiled.

Compiled code never allocates: numpy owns all memory, so running out of it is an ordinary MemoryError, and
numba's reference counting can be left out, which makes both the calls and the compilation faster.
"""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from numba.extending import register_jitable

Index = int | np.int64  # a constant is passed as np.int64, or numba would compile its callee again for it
Function = TypeVar("Function", bound=Callable[..., Any])

#: The parts whose source is in the cache's checksum. Use the decorators below only in these.
COMPILED_PARTS = ("base", "kernels", "solver")

_njit: Any = numba.njit  # its stubs lack the options below
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
# Sums may be reordered and fused, so that they vectorise; infinities keep their meaning.
_REORDER = {"reassoc", "contract", "nsz", "nnan"}


def sources_checksum(package: Path) -> int:
    """Of every file that compiled code can draw on. numba itself looks only at a function's own file."""
    sources = sorted(path for part in COMPILED_PARTS for path in (package / part).rglob("*.py"))
    return zlib.crc32(b"".join(path.read_bytes() for path in sources))


# Part of each cached function's name, so that machine code from other sources or options is never loaded.
_CACHE_KEY = f"{sources_checksum(Path(__file__).parents[1]):08x}_{vars(numba.config)['BOUNDSCHECK'] or 0}"


def cached(function: Function, **options: Any) -> Function:
    """Compile with numba's options, and keep the machine code on disk if there is a place for it."""
    try:
        return _njit(cache=True, **options)(function)
    except RuntimeError:  # neither the installation nor the user's home can be written
        return _njit(**options)(function)


def compiled(function: Function, reorder: bool = False) -> Function:
    """Compile a function that Python calls. With `reorder`, it is compiled as a `reduction` is."""
    function.__qualname__ += f"_{_CACHE_KEY}"
    return cached(function, fastmath=_REORDER if reorder else False, **_OPTIONS)


#: For a function that only compiled code calls, with arithmetic exactly as written.
inner: Callable[[Function], Function] = _njit(no_cpython_wrapper=True, fastmath=False, **_OPTIONS)
#: Like `inner`, but a product and a sum may become one instruction.
fused: Callable[[Function], Function] = _njit(no_cpython_wrapper=True, fastmath={"contract"}, **_OPTIONS)
#: Like `inner`, for loops whose sums, minima and maxima may be taken in any order.
reduction: Callable[[Function], Function] = _njit(no_cpython_wrapper=True, fastmath=_REORDER, **_OPTIONS)
#: Like `inner`, but Python may call it too, uncompiled, and so with arrays in place of numbers.
shared: Callable[[Function], Function] = register_jitable(fastmath=False, **_OPTIONS)
