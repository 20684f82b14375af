"""Machine code that was compiled from other sources is never loaded."""

import shutil

from idsvmr.base.compiling import COMPILED_PARTS, sources_checksum
from tests.support.processes import ROOT, python

_PROBE = """
import numpy as np
from idsvmr.solver import Costs, tolerances
theta = np.array([1e-6, 0.5])
tolerances.snap_all(theta, np.ones(2), np.ones(2), Costs(1.0, 1.0, 0.0), 1.0)
print(theta[0])
"""


def copied(folder):
    return shutil.copytree(ROOT / "idsvmr", folder / "idsvmr", ignore=shutil.ignore_patterns("__pycache__"))


def test_the_checksum_covers_every_file_that_compiled_code_can_draw_on(tmp_path):
    package = copied(tmp_path)
    seen = {sources_checksum(package)}
    paths = [path for part in COMPILED_PARTS for path in (package / part).rglob("*.py")]
    for path in paths:
        path.write_bytes(path.read_bytes() + b"\n")
        seen.add(sources_checksum(package))
    assert {package / "solver/tolerances.py", package / "solver/removal/pivoting.py"} <= set(paths)
    assert len(seen) == len(paths) + 1


def test_a_change_to_a_callee_in_another_file_is_compiled(tmp_path):
    callee = copied(tmp_path) / "solver/conditions.py"

    def probe():
        return python("-P", "-c", _PROBE, PYTHONPATH=str(tmp_path)).strip()

    assert probe() == "1e-06"
    source = callee.read_text("utf-8")
    callee.write_text(source.replace("np.minimum(abs(theta),", "np.minimum(abs(theta) - 1e-3,"), "utf-8")
    assert probe() == "0.0"
