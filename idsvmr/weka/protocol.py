"""What Weka and a worker say to each other, over the worker's standard input and output.

The worker opens with a line that gives its version. After that each message is a frame: a byte for its
kind, a double for the worker's processor time, and three parts, each led by its length in four bytes.
The parts are UTF-8 text (JSON in a request), little-endian doubles, and a model file. Every request gets
one reply. A cancel gets none, and concerns the request before it.
"""

import struct
from enum import IntEnum
from typing import BinaryIO, NamedTuple

GREETING = "idsvmr worker "

_HEAD = struct.Struct(">bd")
_LENGTH = struct.Struct(">i")


class FrameKind(IntEnum):
    REQUEST = 0
    CANCEL = 1
    DONE = 2
    REFUSED = 3
    CANCELLED = 4


class WireFrame(NamedTuple):
    kind: FrameKind = FrameKind.DONE
    seconds: float = 0.0
    text: str = ""
    numbers: bytes = b""
    snapshot: bytes = b""


def read(pipe: BinaryIO) -> WireFrame:
    """Raise EOFError once the other side has gone."""
    kind, seconds = _HEAD.unpack(_exactly(pipe, _HEAD.size))
    text, numbers, snapshot = (
        _exactly(pipe, *_LENGTH.unpack(_exactly(pipe, _LENGTH.size))) for _ in range(3)
    )
    return WireFrame(FrameKind(kind), seconds, text.decode(), numbers, snapshot)


def write(pipe: BinaryIO, frame: WireFrame) -> None:
    pipe.write(_HEAD.pack(frame.kind, frame.seconds))
    for part in (frame.text.encode(errors="replace"), frame.numbers, frame.snapshot):
        pipe.write(_LENGTH.pack(len(part)))
        pipe.write(part)
    pipe.flush()


def _exactly(pipe: BinaryIO, size: int) -> bytes:
    data = pipe.read(size)
    if len(data) < size:
        raise EOFError
    return data
