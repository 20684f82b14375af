import numpy as np
import pytest

from idsvmr.replay import diagnostics
from idsvmr.replay.edits import add
from idsvmr.replay.examples import EXAMPLES


@pytest.mark.parametrize(("name", "edit"), [("sine", add([0.7], 0.0)), ("moons", add([1.0, 0.0], 0))])
def test_the_debuggers_rates_are_the_slopes_of_what_is_shown(name, edit):
    entry = EXAMPLES[name].scene().perform(edit)
    found = diagnostics.of_step(entry, 1)
    (start,), (end,) = entry.start(1).machines.values(), entry.end(1).machines.values()
    sign = start.y if name == "moons" else np.ones(len(start.y))
    step = (sign * (end.theta - start.theta))[-1]
    assert float(found.limits[0].cells[2].split()[0]) == pytest.approx(step, rel=5e-4)
    for lines, change in ((found.betas[1:], end.theta - start.theta), (found.margin_rates, end.h - start.h)):
        slopes = [(sign * change)[line.row] / step for line in lines]
        assert [float(line.cells[2]) for line in lines] == pytest.approx(slopes, rel=1e-4, abs=1e-8)
