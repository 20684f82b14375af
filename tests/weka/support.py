import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from jpype import JClass

from idsvmr.io.table import Table
from idsvmr.tables.model import TableModel
from idsvmr.weka.datasets import write_arff
from idsvmr.weka.learners import learner_of

OURS = ["IDSVMR", "OBSVM"]
ALL = [*OURS, "FAMR", "BAR", "BatchSVR"]
FUNCTIONS = "weka.classifiers.functions."
LABELS = ["žluťoučký", "日本語", "it's, 50%"]


def learner(spec):
    return learner_of(spec if spec.startswith("weka.") else FUNCTIONS + spec)


def trained(spec, frame, weights=None):
    model = learner(spec)
    model.buildClassifier(instances(frame, weights))
    return model


def frame_for(name, rows=120, seed=0):
    """Numbers, labels, dates and missing cells, with the kind of target that the learner takes."""
    rng = np.random.default_rng(seed)
    size, heat, shade = rng.uniform(10, 90, rows), rng.normal(size=rows), rng.integers(3, size=rows)
    signal = np.sin(size / 15) + heat / 2 + shade / 3 + rng.normal(0, 0.1, rows)
    minutes = rng.integers(500_000, size=rows).astype("timedelta64[m]")
    classes = pd.Categorical.from_codes(np.digitize(signal, [-0.1, 0.7]), LABELS)
    return pd.DataFrame(
        {
            "size in m²": size,
            "heat": np.where(rng.random(rows) < 0.1, np.nan, heat),
            "shade": pd.Categorical.from_codes(
                np.where(rng.random(rows) < 0.1, -1, shade), ["NA", "1.0", 'a"\\']
            ),
            "when": np.datetime64("2024-01-01", "us") + minutes,
            "y": classes if "OBSVM" in name else 100 + 20 * signal,
        }
    )


def table_model(frame, **settings):
    """What `idsvmr fit` makes of a frame or a table, with `--input` for each column."""
    return TableModel(input=list(getattr(frame, "frame", frame).columns[:-1]), **settings).fit(frame)


def arff(path, frame, weights=None):
    write_arff(path, Table(frame, np.ones(len(frame)) if weights is None else weights, np.arange(len(frame))))
    return path


def instances(frame, weights=None):
    """By way of a file, so that Weka's own reader makes them."""
    with tempfile.TemporaryDirectory() as folder:
        text = arff(Path(folder, "data.arff"), frame, weights).read_text("utf-8")
    data = JClass("weka.core.Instances")(JClass("java.io.StringReader")(text))
    data.setClassIndex(data.numAttributes() - 1)
    return data


def distributions(model, frame):
    return np.array([list(row) for row in model.distributionsForInstances(instances(frame))])


def assert_predicts_like(model, reference, frame):
    """The reference is a TableModel."""
    shares, expected = distributions(model, frame), reference.predict(frame)
    if frame["y"].dtype == "category":
        assert frame["y"].cat.categories[shares.argmax(axis=1)].tolist() == expected.tolist()
    else:
        np.testing.assert_allclose(shares[:, 0], expected, rtol=0, atol=1e-6 * np.ptp(frame["y"]))


def copy_of(model):
    return JClass("weka.classifiers.AbstractClassifier").makeCopy(model)


def cross_validated(model, data, folds=10):
    evaluation = JClass("weka.classifiers.Evaluation")(data)
    evaluation.crossValidateModel(model, data, folds, JClass("java.util.Random")(1))
    return evaluation


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def workers(parent=None):
    children = filter(is_running, (parent or psutil.Process()).children())
    return [child for child in children if "idsvmr.weka.worker" in child.cmdline()]


def kill_workers():
    for worker in workers():
        worker.kill()
        wait_until(lambda worker=worker: not worker.is_running())
    time.sleep(0.1)  # for Java to see it too


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result
