"""The container of a model file: JSON and arrays of numbers, under a checksum. Reading one runs no code.

The format is described in docs/model-files.md. What the fields and arrays mean is the models' business.
"""

import hashlib
import io
import json
import math
import os
import shutil
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from idsvmr.base.migrations import migrate, present_format

FilePath = str | os.PathLike[str]

MAGIC = b"\x89IDSVMR\n"
MAX_BYTES = 4 * 2**30
MAX_HEADER_BYTES = 256 * 2**20

_PREAMBLE = struct.Struct("<8sIIQ")  # magic, format, bytes of the header, bytes of the arrays
_DIGEST_BYTES = hashlib.sha256().digest_size
_DTYPES = ("|b1", "|i1", "<i2", "<i4", "<i8", "|u1", "<u2", "<u4", "<u8", "<f2", "<f4", "<f8")


class ModelFileError(ValueError):
    """A file is not a sound model. The message is one line, meant for the file's owner."""


@dataclass(frozen=True, eq=False)
class Record:
    """What a model saves.

    >>> loads(dumps(Record("Example", {"C": 2.0}, {"ids": np.arange(3)}))).arrays
    {'ids': array([0, 1, 2])}
    """

    kind: str
    fields: dict[str, Any]  #: JSON, with finite numbers only
    arrays: dict[str, NDArray[Any]]  #: of numbers or booleans

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"format": present_format()}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        _check_format(version := saved.pop("format", 1))
        migrate(version, **saved)
        vars(self).update(saved)


def dumps(record: Record) -> bytes:
    file = io.BytesIO()
    _dump(record, file)
    return file.getvalue()


def loads(data: bytes) -> Record:
    return _load(io.BytesIO(data), len(data))


def write(path: FilePath, record: Record) -> None:
    with replacing(path) as file:
        _dump(record, file)


def read(path: FilePath) -> Record:
    _sweep(path)
    with open(path, "rb") as file:
        try:
            return _load(file, os.fstat(file.fileno()).st_size)
        except ModelFileError as error:
            raise ModelFileError(f"cannot load {os.fspath(path)!r}: {error}") from None


def is_model(path: FilePath) -> bool:
    """Tell whether a file starts as a model does."""
    with open(path, "rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def checksum(path: FilePath) -> bytes | None:
    """The checksum that a model file states, which tells one version from another. None for no file."""
    if not os.path.exists(path) or os.path.getsize(path) < _DIGEST_BYTES:
        return None
    with open(path, "rb") as file:
        file.seek(-_DIGEST_BYTES, os.SEEK_END)
        return file.read()


@contextmanager
def locked(path: FilePath, timeout: float = -1) -> Iterator[None]:
    """Keep other writers of ``path`` waiting, or raise TimeoutError. A thread may nest these.

    The operating system frees the lock of a process that dies. Readers need none.
    """
    from filelock import FileLock  # slow to import, and predicting does without

    marker = _beside(path, "lock")
    if not marker.parent.is_dir():
        raise FileNotFoundError(f"there is no folder {os.fspath(marker.parent)!r}")
    with FileLock(marker, is_singleton=True).acquire(timeout) as lock:
        try:
            yield
        finally:
            if lock.lock_counter == 1:
                with suppress(OSError):  # filelock starts again if the file that it wins is gone
                    marker.unlink()


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """Open a draft that takes the place of ``path``, in one step, if the block ends well.

    The draft has a fixed name, so that one left by a killed process goes at the next read or write.
    """
    target, draft = Path(path).resolve(), _beside(path, "draft")
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise PermissionError(f"{os.fspath(path)!r} is not a file that can be written")
    with locked(path):
        try:
            draft.unlink(missing_ok=True)
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        except OSError as error:  # a full disk names no file, and the draft's name would puzzle
            error.filename = os.fspath(path)
            raise
        finally:
            draft.unlink(missing_ok=True)


def _beside(path: FilePath, suffix: str) -> Path:
    target = Path(path).resolve()
    return target.with_name(f".{target.name}.{suffix}")


def _sweep(path: FilePath) -> None:
    """Remove a dead writer's draft and lock. A live one holds the lock, and a reader may lack the right."""
    if (draft := _beside(path, "draft")).exists() or _beside(path, "lock").exists():
        with suppress(OSError), locked(path, timeout=0):
            draft.unlink(missing_ok=True)


def _dump(record: Record, file: BinaryIO) -> None:
    arrays = {
        name: np.asarray(array, array.dtype.newbyteorder("<"), order="C")
        for name, array in record.arrays.items()
    }
    if odd := [name for name, array in arrays.items() if array.dtype.str not in _DTYPES]:
        raise TypeError(f"array {odd[0]!r} holds neither numbers nor booleans")
    listing = [{"name": name, "dtype": each.dtype.str, "shape": each.shape} for name, each in arrays.items()]
    contents = {"kind": record.kind, "fields": record.fields, "arrays": listing}
    header = json.dumps(contents, allow_nan=False, separators=(",", ":")).encode()
    array_bytes = sum(array.nbytes for array in arrays.values())
    _check_limits(len(header), array_bytes)
    digest = hashlib.sha256()
    preamble = _PREAMBLE.pack(MAGIC, present_format(), len(header), array_bytes)
    for part in (memoryview(preamble + header), *map(_bytes_of, arrays.values())):
        digest.update(part)
        file.write(part)
    file.write(digest.digest())


def _bytes_of(array: NDArray[Any]) -> memoryview:
    return array.reshape(-1).view(np.uint8).data


def _load(file: BinaryIO, size: int) -> Record:
    preamble = file.read(_PREAMBLE.size)
    version, header_bytes, array_bytes = _read_preamble(preamble, size)
    header, body = file.read(header_bytes), file.read(array_bytes)
    digest = hashlib.sha256(preamble + header)
    digest.update(body)
    if digest.digest() != file.read(_DIGEST_BYTES):
        raise ModelFileError("the file is damaged or was altered: its checksum does not match")
    try:
        record = _record(json.loads(header, parse_constant=_finite, parse_float=_finite), body)
        migrate(version, record.kind, record.fields, record.arrays)
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
        raise ModelFileError("the file's header does not describe its contents") from None
    return record


def _read_preamble(preamble: bytes, size: int) -> tuple[int, int, int]:
    if not preamble:
        raise ModelFileError("the file is empty")
    if not MAGIC.startswith(preamble[: len(MAGIC)]):
        raise ModelFileError("the file is not an idsvmr model")
    if len(preamble) < _PREAMBLE.size:
        raise ModelFileError("the file is cut short")
    _, version, header_bytes, array_bytes = _PREAMBLE.unpack(preamble)
    _check_format(version)
    _check_limits(header_bytes, array_bytes)
    expected = _PREAMBLE.size + header_bytes + array_bytes + _DIGEST_BYTES
    if size != expected:
        cause = "is cut short" if size < expected else "is damaged or was altered"
        raise ModelFileError(f"the file {cause}: it has {size:,} bytes, and should have {expected:,}")
    return version, header_bytes, array_bytes


def _check_format(version: int) -> None:
    newest = present_format()
    if not 1 <= version <= newest:
        cause = "is from a newer idsvmr, so upgrade" if version > newest else "is damaged"
        raise ModelFileError(f"the file {cause}: it has format {version}, and this version reads {newest}")


def _check_limits(header_bytes: int, array_bytes: int) -> None:
    if header_bytes > MAX_HEADER_BYTES or array_bytes > MAX_BYTES:
        raise ModelFileError(
            f"the model is past the limit of {MAX_BYTES:,} bytes of numbers and {MAX_HEADER_BYTES:,} of text"
        )


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


def _record(contents: Any, body: bytes) -> Record:
    arrays, offset = {}, 0
    for entry in contents["arrays"]:
        name, dtype, shape = entry["name"], entry["dtype"], entry["shape"]
        if dtype not in _DTYPES or name in arrays or not all(type(n) is int and n >= 0 for n in shape):
            raise ValueError(entry)
        # The copy is aligned and writable. Booleans other than 0 and 1 would confuse compiled code.
        array = np.frombuffer(body, dtype, math.prod(shape), offset).reshape(shape)
        arrays[name] = np.array(array.view(np.uint8), bool) if array.dtype == bool else array.copy()
        offset += array.nbytes
    kind, fields = contents["kind"], contents["fields"]
    if offset != len(body) or not isinstance(kind, str) or not isinstance(fields, dict):
        raise ValueError(kind)
    return Record(kind, fields, arrays)
