"""The process that Weka starts, to hold its models. It lasts for as long as its standard input is open."""

import gc
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from importlib.metadata import version
from queue import SimpleQueue
from typing import BinaryIO

from idsvmr.weka import protocol
from idsvmr.weka.protocol import FrameKind, WireFrame


class Cancelled(BaseException):
    """Like KeyboardInterrupt, it must pass through code that catches failures."""


Request = tuple[WireFrame, threading.Event]  # a request, and what is set once Weka no longer wants the answer


def main() -> None:
    requests, replies = _take_pipes()
    # Ctrl-C in a terminal reaches the whole process group. What it ends is for Weka to decide.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies.write(f"\n{protocol.GREETING}{version('idsvmr')}\n".encode())
    replies.flush()
    jobs: SimpleQueue[Request] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, jobs), daemon=True).start()

    gc.set_threshold(50_000)  # or collecting among the libraries' new objects takes a tenth of the start
    from idsvmr.weka.service import Service  # slow, so only once Weka's writes cannot block

    service = Service()
    while True:
        protocol.write(replies, _reply(service.answer, *jobs.get()))


def _take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Keep the pipes for the protocol, so that no library can print into them or read from them."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return pipes


def _listen(requests: BinaryIO, jobs: SimpleQueue[Request]) -> None:
    cancelled = threading.Event()
    try:
        while True:
            frame = protocol.read(requests)
            if frame.kind is FrameKind.CANCEL:
                cancelled.set()
            else:
                jobs.put((frame, cancelled := threading.Event()))
    finally:
        os._exit(0)  # Weka has gone, and the main thread may be deep in a long fit


def _reply(answer: Callable[..., WireFrame], request: WireFrame, cancelled: threading.Event) -> WireFrame:
    def progress(stage: str, share: float) -> None:
        if cancelled.is_set():
            raise Cancelled

    start = time.process_time()
    try:
        reply = answer(request, progress)
    except Cancelled:
        reply = WireFrame(FrameKind.CANCELLED)
    except Exception as error:
        traceback.print_exc()
        reply = WireFrame(FrameKind.REFUSED, text=f"an unexpected {error!r}; Weka's console has the details.")
    return reply._replace(seconds=time.process_time() - start)


if __name__ == "__main__":
    main()
