"""What this version saves still opens in one that has more settings, or a later format."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from idsvmr import TableModel, load, storage
from idsvmr.base import migrations
from tests.support.twin import fingerprint


def without(fields, name):
    """As if saved before this setting existed."""
    return {
        key: without(each, name) if isinstance(each, dict) else each
        for key, each in fields.items()
        if key != name
    }


@pytest.mark.parametrize("name", ["coef0", "window", "class_weight", "n_jobs", "decision_function_shape"])
def test_a_setting_that_a_file_lacks_takes_its_default(task, name, tmp_path):
    twin = task.twin(30, C=3.0)
    record = twin.model.to_record()
    storage.write(tmp_path / "model", replace(record, fields=without(record.fields, name)))
    assert fingerprint(load(tmp_path / "model")) == fingerprint(twin.model)
    twin.model = load(tmp_path / "model")
    twin.partial_fit(*task.rows(3, seed=1)).check()


@pytest.mark.parametrize("name", ["degree", "scale", "ranges"])
def test_a_table_model_takes_a_lacking_setting_too(name):
    data = {"x": np.arange(20.0), "y": np.sin(np.arange(20.0))}
    model = TableModel(C=2.0).fit(data)
    record = model.to_record()
    loaded = TableModel.from_record(replace(record, fields=without(record.fields, name)))
    assert loaded.settings == replace(model.settings, target="y", task="regression")
    assert_array_equal(loaded.predict(data), model.predict(data))


def test_a_setting_from_a_later_version_is_named_and_not_called_damage(task, tmp_path):
    record = task.twin(10).model.to_record()
    record.fields["settings"]["novelty"] = 1
    storage.write(tmp_path / "model", record)
    with pytest.raises(storage.ModelFileError, match=r"newer idsvmr, so upgrade.*'novelty'"):
        load(tmp_path / "model")


def test_each_later_step_is_applied_once_and_in_order_to_files_and_pickles(monkeypatch):
    def doubled(kind, fields, arrays):
        fields["size"], arrays["ids"] = 2 * fields["size"], 2 * arrays["ids"]

    def increased(kind, fields, arrays):
        fields["size"] += 1

    record, saved = storage.Record("Example", {"size": 5}, {"ids": np.arange(3)}), []
    for step in (doubled, increased, None):
        saved.append((storage.dumps(record), pickle.dumps(record)))
        monkeypatch.setattr(migrations, "STEPS", [*migrations.STEPS, *filter(None, [step])])
    for (file, pickled), size, last_id in zip(saved, (11, 6, 5), (4, 2, 2), strict=True):
        for opened in (storage.loads(file), pickle.loads(pickled)):
            assert (opened.fields, opened.arrays["ids"][-1]) == ({"size": size}, last_id)
    monkeypatch.undo()
    for opened, later in zip((storage.loads, pickle.loads), saved[-1], strict=True):
        with pytest.raises(storage.ModelFileError, match="newer"):
            opened(later)
