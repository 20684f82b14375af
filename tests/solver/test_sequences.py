"""After any sequence of calls, a model is exact and predicts what a fresh fit would."""

import pytest

from tests.support import sources
from tests.support.processes import python
from tests.support.sequences import TASKS, Sequence
from tests.support.sources import SOURCES


@pytest.mark.parametrize(("seed", "size", "steps"), [(0, 8, 100), (1, 40, 100), (2, 40, 100), (3, 400, 15)])
@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("kind", TASKS)
def test_every_state_of_a_random_sequence_is_exact(kind, source, seed, size, steps):
    sequence = Sequence(kind, source, [seed, SOURCES.index(source)], size)
    for step in range(steps):
        sequence.step()
        print(step, sequence.describe())
        sequence.check()


def test_a_path_that_needed_a_coarse_slack_is_polished_afterwards():
    sequence = Sequence("classification", sources.distant, 1461, 80)
    for _ in range(41):
        sequence.step()
    sequence.check()
    assert sequence.twin.model.kkt_violation() < sequence.twin.model.tolerance_ / 50


def test_compiled_code_stays_inside_its_arrays():
    """Compiled code has no bounds checks unless it is compiled again with them."""
    whole = [
        "solver/test_fallback",
        "model/test_malformed_records",
        "analysis/test_loo",
        "selection/test_walk",
    ]
    files = [f"tests/{name}.py" for name in (*whole, "solver/test_sequences")]
    chosen = "not test_sequences or (random_sequence and (grid or wide))"
    assert " passed" in python("-m", "pytest", *files, "-k", chosen, NUMBA_BOUNDSCHECK="1")
