"""A grid is right for every kernel, with its definition's shortcuts and without."""

import numpy as np
import pytest

from idsvmr.kernels.definitions import KERNELS, Definition
from idsvmr.replay import fields
from idsvmr.replay.edits import add, retune
from idsvmr.replay.examples import EXAMPLES
from idsvmr.replay.playback import moment_at
from tests.replay.exactness import decision


@pytest.mark.parametrize("shortcuts", [True, False], ids=["shortcuts", "plain"])
@pytest.mark.parametrize("name", ["sine", "hills", "blobs"])
@pytest.mark.parametrize("kernel", KERNELS)
def test_a_grid_holds_the_decision_function(monkeypatch, kernel, name, shortcuts):
    scene = EXAMPLES[name].scene()
    for edit in (retune(kernel=kernel), add(scene.state.X[0] + 0.1, scene.state.y[1]), retune(C=0.5)):
        scene.perform(edit)
    if not shortcuts:
        definition = KERNELS[kernel]
        monkeypatch.setitem(KERNELS, kernel, Definition(*definition[:3]))
        monkeypatch.delattr(fields, "chebyshev")
    axes = [np.linspace(-0.2, 2.1, 9), np.linspace(0.1, 1.3, 6)][: len(scene.columns.inputs)]
    field, mesh = fields.Field(*axes), np.meshgrid(*axes)
    points = np.column_stack([each.ravel() for each in mesh])
    for position in np.linspace(2, scene.length, 25):  # in order, so that each builds on the last
        frame = moment_at(scene, position).frame
        values = field.values(frame)
        assert (frame.kernel.name, values.keys()) == (kernel, frame.machines.keys())
        for pair, grid in values.items():
            expected = decision(frame, pair, points).reshape(mesh[0].shape)
            np.testing.assert_allclose(grid, expected, rtol=1e-8, atol=1e-8)
