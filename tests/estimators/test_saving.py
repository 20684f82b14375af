"""A saved or pickled model learns on, holds only what its rows determine, and is checked on loading."""

import errno
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from idsvmr import IncrementalSVC, load, storage
from tests.support.json_values import leaves
from tests.support.processes import python
from tests.support.released import FORMAT_1
from tests.support.twin import fingerprint, values


def through_a_file(model, folder):
    model.save(folder / "model")
    return load(folder / "model")


def through_pickle(model, folder):
    return pickle.loads(pickle.dumps(model))


both_ways = pytest.mark.parametrize("reload", [through_a_file, through_pickle])


@both_ways
def test_a_loaded_model_is_the_same_and_learns_without_a_refit(task, reload, tmp_path):
    twin = task.twin(200, C=10.0, gamma="scale", kernel="poly", degree=2, coef0=1.0, window=300)
    twin.amend([3, 4], sample_weight=[0.0, 2.0]).forget([0, 199]).retune(gamma=0.7)
    saved, twin.model = twin.model, reload(twin.model, tmp_path)
    assert type(twin.model) is type(saved)
    assert fingerprint(twin.model) == fingerprint(saved)
    twin.forget(twin.ids[saved.support_[:1]]).check()
    assert twin.model.report_.jumps == 0
    twin.partial_fit(*task.rows(1, seed=1)).check()


@both_ways
def test_an_emptied_model_keeps_its_next_id(task, reload, tmp_path):
    twin = task.twin(5).forget(range(5))
    twin.model = reload(twin.model, tmp_path)
    twin.check()
    twin.partial_fit(*task.rows(5)).check()


@both_ways
def test_settings_that_wait_for_an_update_survive(task, reload, tmp_path):
    twin = task.twin(30).set_params(C=7.0)
    twin.model = reload(twin.model, tmp_path)
    twin.forget([0]).check()


@both_ways
@pytest.mark.parametrize("labels", [[False, True], [-3, 2**60 + 1], [1.0, 2.0], ["1", "ναι"]], ids=str)
def test_labels_class_weights_and_column_names_survive(reload, labels, tmp_path):
    X = pd.DataFrame({"größe": [0.0, 1.0], "b": [1.0, 0.0]})
    model = IncrementalSVC(class_weight={labels[1]: 2.0}, decision_function_shape="ovo").fit(X, labels)
    loaded = reload(model, tmp_path)
    assert fingerprint(loaded) == fingerprint(model)
    assert repr(loaded.predict(X).tolist()) == repr(labels)
    assert_array_equal(loaded.feature_names_in_, X.columns)


def test_settings_given_as_numpy_scalars_can_be_saved(task, tmp_path):
    twin = task.twin(20, C=np.float32(2), gamma=np.float64(1), degree=np.int64(2), window=np.int32(30))
    assert through_a_file(twin.model, tmp_path).get_params() == twin.params


def test_xor_is_finished_in_another_process(tmp_path):
    IncrementalSVC(C=100.0).partial_fit([[0, 0], [0, 1]], [0, 1]).save(tmp_path / "xor")
    script = """import sys, idsvmr
model = idsvmr.load(sys.argv[1]).partial_fit([[1, 0], [1, 1]], [1, 0])
print(model.predict([[0, 0], [0, 1], [1, 0], [1, 1]]))"""
    assert python("-c", script, tmp_path / "xor").strip() == "[0 1 1 0]"


def test_a_kept_file_of_format_1_still_loads_and_learns(task):
    X, y = np.arange(16.0).reshape(8, 2) % 5, task.targets(np.array([3, 1, 4, 1, 5, 9, 2, 6.0]))
    twin = task.twin(C=2.0, gamma=0.5).fit(X, y).forget([2])
    twin.model = load(FORMAT_1 / f"{task.name}.idsvmr")
    twin.check()
    twin.partial_fit(X[2:3], y[2:3]).check()


def with_a_past(task, marker, window):
    """A model of 40 rows that once held a row made of `marker`, in its first fit and again later."""
    X, y = task.rows(40)
    secret = np.full((1, 3), marker), np.array([f"secret{marker}" if task.classes else marker])
    twin = task.twin(gamma="scale", window=window).fit(np.vstack([secret[0], X]), np.append(secret[1], y))
    twin.partial_fit(*secret, [marker]).forget([41] if window else [0, 41])
    return twin.partial_fit(X[:1], y[:1]) if window else twin


@pytest.mark.parametrize("window", [None, 41])
def test_a_forgotten_row_leaves_no_trace(task, window, tmp_path):
    marker = 77.123456789
    model, other = with_a_past(task, marker, window).model, with_a_past(task, 5.5, window).model
    model.save(tmp_path / "model")
    other.save(tmp_path / "other")
    for data in ((tmp_path / "model").read_bytes(), pickle.dumps(model)):
        for sign in (b"secret", "secret".encode("utf-32-le"), b"77.12", np.float64(marker).tobytes()):
            assert sign not in data
        for byte_order in "<>":
            assert np.array(marker, f"{byte_order}f8").tobytes() not in data
    assert len(pickle.dumps(model)) == pytest.approx(len(pickle.dumps(other)), abs=40)  # digits of text
    # Nothing derived gives it away either: another secret leaves the same file, to rounding.
    record, other_record = storage.read(tmp_path / "model"), storage.read(tmp_path / "other")
    assert dict(leaves(record.fields)) == pytest.approx(dict(leaves(other_record.fields)), abs=1e-7)
    assert record.arrays.keys() == other_record.arrays.keys()
    for name, array in record.arrays.items():
        assert_allclose(array, other_record.arrays[name], atol=1e-6, err_msg=name, strict=True)


def test_a_record_of_another_kind_is_refused(task, tmp_path):
    path = tmp_path / "model"
    task.twin(20).model.save(path)
    for kind in ("IncrementalSVR" if task.classes else "IncrementalSVC", "os.system", "read_table"):
        storage.write(path, replace(storage.read(path), kind=kind))
        with pytest.raises(storage.ModelFileError):
            load(path)


def test_truncated_altered_foreign_and_newer_files_are_refused(task, tmp_path):
    path, model = tmp_path / "model", task.twin(20).model
    model.save(path)
    data = path.read_bytes()
    for content, cause in [
        (data[:-50], "cut short"),
        (data[:-50] + bytes([data[-50] ^ 1]) + data[-49:], "altered"),
        (pickle.dumps(model), "not an idsvmr model"),
        (data[:8] + b"\77" + data[9:], "newer"),
    ]:
        path.write_bytes(content)
        with pytest.raises(storage.ModelFileError, match=cause):
            load(path)


def test_a_failed_save_keeps_the_old_file(task, tmp_path, monkeypatch):
    def disk_full(descriptor):
        raise OSError(errno.ENOSPC, "no space left")

    twin = task.twin(20)
    twin.model.save(tmp_path / "model")
    before = values(twin.model, twin.rows.X)
    monkeypatch.setattr("os.fsync", disk_full)
    with pytest.raises(OSError, match="no space"):
        twin.model.retune(C=9.0).save(tmp_path / "model")
    assert_array_equal(values(load(tmp_path / "model"), twin.rows.X), before)
