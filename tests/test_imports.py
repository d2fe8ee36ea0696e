"""The shape of the package: no module imports itself through others, and no layer imports a higher one."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import forte

ROOT = Path(forte.__file__).parent
# From the lowest up. The modules that are not named, such as `errors`, are not bound by the order.
LAYERS = {"encoders": 0, "retriever": 1, "eval": 2, "commands": 3, "cli": 4}


@pytest.fixture(scope="module")
def imports():
    """What each module imports, also inside functions and for type checking."""
    paths = [*ROOT.glob("*.py"), *(path for layer in LAYERS for path in (ROOT / layer).rglob("*.py"))]
    files = {".".join(["forte", *path.relative_to(ROOT).with_suffix("").parts]): path for path in paths}
    found = {name.removesuffix(".__init__"): set() for name in files}
    for name, path in files.items():
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                base = resolve_name("." * node.level + (node.module or ""), name.rpartition(".")[0])
                inner = (f"{base}.{alias.name}" for alias in node.names)
                targets = {module if module in found else base for module in inner}
            else:
                targets = {alias.name for alias in node.names} if isinstance(node, ast.Import) else set()
            found[name.removesuffix(".__init__")] |= targets & found.keys()
    return found


def layer(module):
    return LAYERS.get(module.removeprefix("forte.").partition(".")[0])


def test_there_is_no_import_circle(imports):
    TopologicalSorter(imports).prepare()


def test_imports_go_one_way(imports):
    upward = [
        (module, target)
        for module, targets in imports.items()
        for target in targets
        if None not in (layer(module), layer(target)) and layer(target) > layer(module)
    ]
    assert upward == []
