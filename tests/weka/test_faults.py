"""Workers that die, are missing, are stopped or are left behind."""

import os
import signal
import subprocess
import sys
import threading
from functools import partial

import numpy as np
import pandas as pd
import psutil
import pytest
from jpype import JClass, JException

from idsvmr.weka import installation, java
from tests.weka.support import (
    FUNCTIONS,
    arff,
    assert_predicts_like,
    cross_validated,
    frame_for,
    instances,
    is_running,
    kill_workers,
    learner,
    table_model,
    trained,
    wait_until,
    workers,
)

FRAME = frame_for("IDSVMR")
SLOW = "-C 1000 -epsilon 0 -gamma 30"  # on LARGE, minutes of work
LARGE = frame_for("IDSVMR", 15_000)


class Call(threading.Thread):
    """A call into Java on another thread, which has been under way in a worker for a moment."""

    def __init__(self, function, *arguments):
        super().__init__(daemon=True)
        self.call, self.error = lambda: function(*arguments), None
        before = worker_seconds()
        self.start()
        wait_until(lambda: worker_seconds() > before + 0.5)

    def run(self):
        self.java_thread = JClass("java.lang.Thread").currentThread()
        try:
            self.call()
        except JException as error:
            self.error = error
        finally:
            JClass("java.lang.Thread").detach()

    def outcome(self):
        self.join(20)
        assert not self.is_alive()
        return str(self.error)


def worker_seconds():
    return sum(worker.cpu_times().user for worker in workers())


@pytest.fixture
def python_is():
    """Name another Python in Weka's settings."""
    file = installation.settings_file()
    before = file.read_bytes()
    kill_workers()
    yield lambda path: file.write_text(f"python={path}\n".replace("\\", "\\\\"))
    file.write_bytes(before)


def script(path, code):
    """A stand-in for Python, which runs this code first."""
    path.write_text(f"#!{sys.executable}\n{code}\nfrom idsvmr.weka.worker import main\nmain()\n")
    path.chmod(0o755)
    return path


def test_a_killed_worker():
    unchanged, updated = trained("IDSVMR", FRAME), trained("IDSVMR", FRAME)
    updated.forget(0)
    call = Call(learner(f"IDSVMR {SLOW}").buildClassifier, instances(LARGE))
    kill_workers()
    assert "Python process stopped. If it was killed or ran out of memory, try again" in call.outcome()
    with pytest.raises(JException, match="Train the model again, or load a saved copy"):
        updated.ids()
    assert_predicts_like(unchanged, table_model(FRAME), FRAME)


def test_a_missing_python(python_is, tmp_path):
    python_is(tmp_path / "gone")
    with pytest.raises(JException, match=r"(?s)cannot start Python at .*gone.*idsvmr weka install"):
        trained("IDSVMR", FRAME)
    installation.settings_file().unlink()
    with pytest.raises(JException, match=r"(?s)idsvmr\.props.*idsvmr weka install"):
        trained("IDSVMR", FRAME)


@pytest.mark.skipif(os.name == "nt", reason="the stand-in is a script")
@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("import not_installed", "did not start.*idsvmr weka install.*No module named 'not_installed'"),
        (
            "import importlib.metadata as m; m.version = lambda _: '9.9'",
            "has idsvmr 9.9.*idsvmr weka install",
        ),
    ],
)
def test_an_unsuitable_python(python_is, tmp_path, code, message):
    python_is(script(tmp_path / "python", code))
    with pytest.raises(JException, match=f"(?s){message}"):
        trained("IDSVMR", FRAME)


@pytest.mark.skipif(os.name == "nt", reason="the stand-in is a script")
def test_a_talkative_python_with_a_space_in_its_path_opens_no_socket(python_is, tmp_path):
    log = tmp_path / "sockets"
    spy = f"sys.addaudithook(lambda event, _: event == 'socket.__new__' and open({str(log)!r}, 'w'))"
    python_is(script(tmp_path / "my python", f"import sys; print('Welcome', end='', flush=True); {spy}"))
    trained("BatchSVR", FRAME)
    assert_predicts_like(trained("IDSVMR", FRAME), table_model(FRAME), FRAME)
    assert [worker.net_connections("all") for worker in workers()] == [[]]
    assert not log.exists()


def test_stop_ends_work_that_cannot_hear_and_other_models_live_on():
    kill_workers()
    other = trained("BatchSVR", FRAME)
    expected = other.classifyInstance(row := instances(FRAME).get(0))
    call = Call(learner(f"BatchSVR {SLOW}").buildClassifier, instances(LARGE))
    [worker] = workers()
    call.java_thread.interrupt()
    assert "InterruptedException" in call.outcome()
    wait_until(lambda: not is_running(worker), 10)
    assert other.classifyInstance(row) == expected


def test_a_stopped_update_leaves_the_model_as_it_was():
    model = trained("IDSVMR -C 0.001 -epsilon 0 -gamma 30", LARGE[:5000])
    model.forget(0)
    before = model.classifyInstance(row := instances(FRAME).get(0))
    call = Call(model.retune, 1e6)
    call.java_thread.interrupt()
    assert "InterruptedException" in call.outcome()
    assert (model.classifyInstance(row), model.getMeasure("measureC"), model.getC()) == (before, 0.001, 0.001)


@pytest.mark.parametrize("ending", ["kill", "terminate"])
def test_no_worker_outlives_weka(ending, tmp_path):
    data = arff(tmp_path / "data.arff", LARGE)
    command = java.command("weka.Run", "-no-scan", FUNCTIONS + "IDSVMR", *SLOW.split(), "-t", data)
    weka = psutil.Popen(command, stderr=subprocess.DEVNULL)
    try:
        [worker] = wait_until(lambda: workers(weka))
        wait_until(lambda: worker.cpu_times().user > 2)
        assert weka.net_connections("inet") == []
    finally:
        getattr(weka, ending)()
        weka.wait()
    wait_until(lambda: not is_running(worker), 10)


@pytest.mark.skipif(os.name == "nt", reason="Ctrl-C cannot be sent to one process")
def test_ctrl_c_ends_a_comparison_quietly(tmp_path):
    command = [sys.executable, "-m", "idsvmr", "weka", "compare", arff(tmp_path / "data.arff", LARGE)]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job would ignore it
    with psutil.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as compare:
        try:
            [worker] = wait_until(lambda: workers(compare))
            compare.send_signal(signal.SIGINT)
            assert "Traceback" not in compare.communicate(timeout=60)[1]
        finally:
            if compare.poll() is None:
                compare.kill()
    assert compare.returncode == 130
    wait_until(lambda: not is_running(worker), 10)


def test_memory_is_flat_over_a_thousand_folds():
    kill_workers()
    cells = np.random.default_rng(0).random((1000, 12))
    data = instances(pd.DataFrame(cells).add_prefix("x"))
    sizes = []
    for _ in range(10):
        cross_validated(learner("IDSVMR -epsilon 0.6"), data, 100)
        sizes.append(workers()[0].memory_info().rss)
    assert sizes[-1] - sizes[1] < 800 * cells.nbytes / 10  # each model holds the rows twice
