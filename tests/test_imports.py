"""The layout's rules: imports point one way, the solver is used through its interface, names are unique."""

import ast
import re
import sys
from collections import Counter
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest

from idsvmr.base.compiling import COMPILED_PARTS
from tests.support.processes import ROOT, python

# A part may import from itself and from the layers above its line.
LAYERS = [
    ["base", "storage"],
    ["kernels", "io"],
    ["solver", "settings"],
    ["model"],
    ["analysis", "selection"],
    ["estimators", "tables"],
    ["baselines", "series", "replay"],
    ["papers"],
    ["weka", "idsvmr_gui"],
    ["cli"],
]
DEPTH = {part: depth for depth, parts in enumerate(LAYERS) for part in parts}
TREES = {
    ".".join(path.relative_to(root).with_suffix("").parts): ast.parse(path.read_bytes())
    for root, folder in [(ROOT, "idsvmr"), (ROOT / "gui", "idsvmr_gui")]
    for path in (root / folder).rglob("*.py")
}


def part_of(name):
    part = name.removeprefix("idsvmr.").partition(".")[0]
    return part if name.startswith("idsvmr") and part in DEPTH else None


def imported_by(module):
    """Every name that a module imports, inside functions and for type checking too."""
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            yield from (f"{origin}.{alias.name}" for alias in node.names)


IMPORTS = [(module, name) for module in TREES for name in imported_by(module)]


def test_every_part_has_a_layer():
    assert {module for module in TREES if not part_of(module)} == {"idsvmr.__init__", "idsvmr.__main__"}


def test_imports_point_one_way():
    crossings = [(a, b) for a, b in IMPORTS if part_of(a) and part_of(b) and part_of(a) != part_of(b)]
    against = {(a, b) for a, b in crossings if DEPTH[part_of(a)] <= DEPTH[part_of(b)]}
    assert crossings
    assert {(a, b) for a, b in against if {part_of(a), part_of(b)} != {"base", "storage"}} == set()


def test_no_modules_import_one_another_in_a_circle():
    order = TopologicalSorter()
    for module, name in IMPORTS:
        origin = name.rpartition(".")[0]
        order.add(module, *[each for each in (name, origin, f"{origin}.__init__") if each in TREES][:1])
    assert "idsvmr.solver.__init__" in list(order.static_order())  # which raises on a circle


def test_the_solver_is_used_only_through_its_interface():
    used = {name for module, name in IMPORTS if part_of(name) == "solver" != part_of(module)}
    assert used == {f"idsvmr.solver.{name.split('.')[-1]}" for name in imported_by("idsvmr.solver.__init__")}


def test_the_solver_needs_only_numerical_libraries():
    outside = {
        name for module, name in IMPORTS if part_of(module) in ("solver", "kernels") and not part_of(name)
    }
    assert {name.partition(".")[0] for name in outside} - sys.stdlib_module_names <= {"numpy", "scipy"}


def test_all_that_is_compiled_together_is_under_the_caches_checksum():
    decorators = {
        f"idsvmr.base.compiling.{name}" for name in ("compiled", "inner", "fused", "reduction", "shared")
    }
    assert {part_of(module) for module, name in IMPORTS if name in decorators} == set(COMPILED_PARTS)


def test_only_the_window_imports_qt():
    assert {part_of(module) for module, name in IMPORTS if name.startswith(("PySide6", "pyqtgraph"))} == {
        "idsvmr_gui"
    }


def test_only_the_command_line_names_its_flags():
    texts = [
        (module, node.value)
        for module, tree in TREES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant)
        and isinstance(node.value, str)
        and re.search(r"(?<!-)--[a-z]{2}", node.value)
    ]
    assert [each for each in texts if part_of(each[0]) != "cli" and each[0] != "idsvmr.weka.java"] == []
    assert texts


def test_the_name_of_a_class_or_type_has_one_meaning():
    statements = (ast.unparse(node) for tree in TREES.values() for node in tree.body)
    found = (
        re.search(r"^class (\w+)|\A([A-Z][a-z]\w*)(?:: TypeAlias)? =", each, re.M) for each in statements
    )
    names = Counter(each[1] or each[2] for each in found if each)
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("idsvmr", {"numba", "pandas", "sklearn"}),
        ("idsvmr.tables.settings", {"numpy"}),
        ("idsvmr.analysis.tracing", {"pandas", "sklearn"}),
        ("idsvmr.tables.tuning.search", {"sklearn"}),
    ],
)
def test_slow_libraries_are_not_loaded_before_they_are_needed(module, unwanted):
    assert not unwanted & set(python("-c", f"import sys, {module}; print(*sys.modules)").split())
