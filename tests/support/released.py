"""Files that the release of format 1 saved, and what that release made of them. Never write them again."""

import json

from tests.support.processes import ROOT

FORMAT_1 = ROOT / "tests" / "format-1"
EXPECTED = json.loads((FORMAT_1 / "expected.json").read_text("utf-8"))
