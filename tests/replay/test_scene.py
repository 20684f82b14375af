from dataclasses import replace

import pytest

from idsvmr import storage
from idsvmr.replay import scene_files
from idsvmr.replay.edits import retune
from idsvmr.replay.examples import EXAMPLES
from idsvmr.replay.presentation import PRESENTATIONS
from idsvmr.settings import TASKS
from tests.support.released import EXPECTED, FORMAT_1


def test_every_kind_of_machine_has_a_presentation():
    assert PRESENTATIONS.keys() == TASKS.keys()


def test_the_edits_of_a_gesture_are_undone_and_redone_together():
    scene, found = EXAMPLES["sine"].scene(), []
    for k, gesture in enumerate([None, None, 1, 1, 1, 2]):
        scene.perform(replace(retune(C=2.0 + k), gesture=gesture))
    assert [scene.gestures_after(scene.start_of(k)) for k in range(7)] == [4, 3, 2, 2, 2, 1, 0]
    for done in range(7):
        scene.done = done
        found.append((scene.gesture_start(), scene.gesture_end()))
    assert found == [(0, 1), (0, 2), (1, 5), (2, 5), (2, 5), (2, 6), (5, 6)]


def test_a_scene_saved_by_the_release_opens_with_its_history():
    scene = scene_files.replayed(storage.read(FORMAT_1 / "moons.scene"), lambda stage, share: None)
    state, expected = scene.state, EXPECTED["scene"]
    assert (len(scene.history), scene.done) == (4, 3)
    assert state.ids.tolist() == expected["ids"]
    assert state.decisions(state.X[:5])[:, 0] == pytest.approx(expected["decisions"], abs=1e-9)
