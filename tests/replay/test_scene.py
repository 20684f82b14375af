from dataclasses import replace

from idsvmr.model.settings import TASKS
from idsvmr.replay.edits import retune
from idsvmr.replay.examples import EXAMPLES
from idsvmr.replay.presentation import PRESENTATIONS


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
