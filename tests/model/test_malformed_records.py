"""Files whose checksum is right, so that only the model's own checks stand before compiled code."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from idsvmr import load, storage
from tests.support.json_values import alterations


@pytest.fixture
def record(task):
    return task.twin(20, C=3.0).model.to_record()


@pytest.fixture
def reload(tmp_path):
    def through_a_file(record, **changes):
        (tmp_path / "model").write_bytes(storage.dumps(replace(record, **changes)))
        return load(tmp_path / "model")

    return through_a_file


def test_an_array_that_is_missing_misshapen_or_not_finite_is_refused(record, reload):
    for name, array in record.arrays.items():
        others = {key: each for key, each in record.arrays.items() if key != name}
        variants = [array[1:], array[:0], array[None], array.repeat(2, axis=0), np.array(1), array * np.nan]
        for arrays in [others, *(others | {name: variant} for variant in variants)]:
            with pytest.raises(storage.ModelFileError):
                reload(record, arrays=arrays)


@pytest.mark.parametrize(
    ("name", "alter"),
    [
        ("ids", np.flip),
        ("ids", np.zeros_like),
        ("ids", lambda ids: ids + 1),
        ("ids", lambda ids: ids - 1),
        ("weights", np.negative),
        ("theta", lambda theta: 2 * theta),
        ("theta", np.abs),
    ],
)
def test_impossible_values_are_refused(record, reload, name, alter):
    with pytest.raises(storage.ModelFileError):
        reload(record, arrays=record.arrays | {name: alter(record.arrays[name])})


def test_whatever_is_accepted_can_be_used_without_a_crash(task, record, reload):
    changes = [(what, {"fields": fields}) for what, fields in alterations(record.fields)]
    for name, array in record.arrays.items():
        variants = [
            array[::-1],
            -array,
            array * 0,
            array + 10**9,
            array * 1e90,
            array != 0,
            array.astype("f4"),
        ]
        changes += [
            (f"{name} {n}", {"arrays": record.arrays | {name: each}}) for n, each in enumerate(variants)
        ]
    (X, y), used = task.rows(3, seed=1), 0
    for what, change in changes:
        print(what)
        try:
            model = reload(record, **change)
        except storage.ModelFileError:
            continue
        with suppress(ValueError):
            model.partial_fit(X, y).forget(model.ids_[:1]).predict(X)
            used += 1
    assert 0 < used < len(changes) / 3
