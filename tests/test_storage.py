import hashlib
import json
import os
import pickle
import struct
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis.extra import numpy as arrays

from idsvmr import storage
from idsvmr.storage import ModelFileError, Record

RECORD = Record("Example", {"C": 0.1, "labels": ["é", None]}, {"X": np.eye(2), "held": np.array([True])})
NUMBERS = arrays.boolean_dtypes() | arrays.integer_dtypes() | arrays.floating_dtypes()


def forged(arrays=(), body=b"", version=1, **changes):
    """Follow the documented format, without the module's help."""
    header = json.dumps({"kind": "Example", "fields": {}, "arrays": arrays} | changes).encode()
    data = b"\x89IDSVMR\n" + struct.pack("<IIQ", version, len(header), len(body)) + header + body
    return data + hashlib.sha256(data).digest()


def entry(dtype="<f8", shape=(1,)):
    return {"name": "a", "dtype": dtype, "shape": shape}


@settings(derandomize=True, deadline=None, max_examples=60)
@given(arrays.arrays(NUMBERS, arrays.array_shapes(min_dims=0, min_side=0)))
def test_arrays_come_back_as_they_were(array):
    record = storage.loads(storage.dumps(Record("Example", RECORD.fields, {"a": array, "b": array.T})))
    assert (record.kind, record.fields) == ("Example", RECORD.fields)
    np.testing.assert_array_equal(record.arrays["a"], array)
    np.testing.assert_array_equal(record.arrays["b"], array.T)
    assert record.arrays["b"].flags.carray


def test_the_documented_format_loads():
    assert storage.loads(forged([entry()], struct.pack("<d", 2.5))).arrays["a"].tolist() == [2.5]


def test_every_cut_and_every_changed_byte_is_noticed():
    data = storage.dumps(RECORD)
    for i in range(1, len(data)):
        with pytest.raises(ModelFileError, match="cut short"):
            storage.loads(data[:i])
        with pytest.raises(ModelFileError):
            storage.loads(data[:i] + bytes([data[i] ^ 1]) + data[i + 1 :])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"a,b\n1,2\n", "not an idsvmr model"),
        (pickle.dumps({"C": 1}), "not an idsvmr model"),
        (forged(version=99), "newer"),
        (forged() + b"\n", "altered"),
        (storage.MAGIC + struct.pack("<IIQ", 1, 2, 2**40), "limit"),
        (forged([entry("|O")], bytes(8)), "header"),
        (forged([entry(shape=[-1])], bytes(8)), "header"),
        (forged([entry(shape=[2**62, 2**62])], bytes(8)), "header"),
        (forged([entry()], bytes(16)), "header"),
        (forged([entry(), entry()], bytes(16)), "header"),
        (forged(fields=[]), "header"),
        (forged(fields={"C": float("nan")}), "header"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unsound_files_are_refused_by_name(tmp_path, data, cause):
    (path := tmp_path / "m.svm").write_bytes(data)
    with pytest.raises(ModelFileError, match=f"m.svm.*{cause}"):
        storage.read(path)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    storage.write(path := tmp_path / "m", RECORD)
    with pytest.raises(TypeError, match="neither numbers"):
        storage.write(path, Record("Example", {}, {"a": np.array(["text"])}))
    assert path.read_bytes() == storage.dumps(RECORD)
    assert list(tmp_path.iterdir()) == [path]


def test_a_full_disk_is_reported_under_the_models_name(tmp_path):
    with (
        pytest.raises(OSError, match=r"No space left: .*model\.svm'$"),
        storage.replacing(tmp_path / "model.svm"),
    ):
        raise OSError(28, "No space left")
    assert not list(tmp_path.iterdir())


def test_a_dead_writers_draft_goes_at_the_next_read(tmp_path):
    storage.write(path := tmp_path / "m", RECORD)
    script = (
        "import sys; from idsvmr import storage\n"
        "with storage.replacing(sys.argv[1]) as file: file.write(b'half'); print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, path], **pipes) as writer:
        writer.stdout.readline()
        assert storage.read(path).fields == RECORD.fields
        assert list(tmp_path.glob("*draft"))  # its writer is alive
        writer.kill()
    assert storage.read(path).fields == RECORD.fields
    assert list(tmp_path.iterdir()) == [path]


def test_locked_changes_all_take_effect(tmp_path):
    storage.write(path := tmp_path / "m", Record("Counter", {"n": 0}, {}))

    def count(_):
        with storage.locked(path):
            storage.write(path, Record("Counter", {"n": storage.read(path).fields["n"] + 1}, {}))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count, range(12)))
    assert storage.read(path).fields == {"n": 12}


@pytest.mark.skipif(os.name != "posix", reason="needs modes and links")
def test_a_private_file_stays_private_and_a_link_stays_a_link(tmp_path):
    (path := tmp_path / "m").touch(0o600)
    (link := tmp_path / "link").symlink_to(path)
    storage.write(link, RECORD)
    assert link.is_symlink()
    assert storage.is_model(path)
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_folder_is_neither_replaced_nor_made(tmp_path):
    with pytest.raises(PermissionError, match="not a file"):
        storage.write(tmp_path, RECORD)
    with pytest.raises(FileNotFoundError, match="no folder"):
        storage.write(tmp_path / "typo" / "m", RECORD)
