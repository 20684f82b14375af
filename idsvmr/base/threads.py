"""Keeping BLAS's threads out of the way of ours."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

_limiting = threading.Lock()  # the limit is the whole process's, so only one caller may set and restore it


@contextmanager
def blas_on_one_thread() -> Iterator[None]:
    """Products that several threads ask for at once take far longer if BLAS shares them out too."""
    if not _limiting.acquire(blocking=False):
        yield
        return
    try:
        with _libraries().limit(limits=1, user_api="blas"):
            yield
    finally:
        _limiting.release()


@cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
