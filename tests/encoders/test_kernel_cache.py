"""The cache of compiled kernels, on a tiny package that each test copies and runs in new processes."""

import json
import os
import shutil
import subprocess
import sys

import pytest

SOURCES = {
    "__init__": "",
    "table": "SIZES = [1, 2]\n",
    "constants": "import numpy as np\nfrom .table import SIZES\nSTEP = 10\nTABLE = np.array(SIZES)\n",
    "records": "from collections import namedtuple\nPair = namedtuple('Pair', 'low high')\n",
    "inner": """
from forte.encoders.compiled import inner_kernel
from . import constants
@inner_kernel
def step(x):
    return x + constants.STEP
""",
    "outer": """
from forte.encoders.compiled import kernel
from .constants import TABLE
from .inner import step
@kernel
def stepped(x):
    return step(x)
@kernel
def looked_up(x):
    return TABLE[x]
@kernel
def low(pair):
    return pair.low
""",
    "__main__": """
import json, sys
from . import outer
from .records import Pair
calls = {"stepped": 1, "looked_up": 1, "low": Pair(3, 4)}
kernels = {name: getattr(outer, name) for name in calls if hasattr(outer, name)}
values = [int(kernel(calls[name])) for name, kernel in kernels.items()]
compiled = [name for name, kernel in kernels.items() if kernel.stats.cache_misses]
print(json.dumps([values, compiled]))
""",
}
ALL = ["stepped", "looked_up", "low"]


def run(root, before=""):
    """The kernels' values, the kernels that had to be compiled, and the warnings."""
    environment = os.environ | {"XDG_CACHE_HOME": str(root / "user"), "PYTHONDONTWRITEBYTECODE": "1"}
    environment.pop("NUMBA_CACHE_DIR", None)
    command = [sys.executable, "-c", f"{before}\nimport tiny.__main__"]
    done = subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return *json.loads(done.stdout), done.stderr


def edit(root, module, old, new):
    path = root / "tiny" / f"{module}.py"
    path.write_text(path.read_text().replace(old, new))


def entries(root, kernel=""):
    return sorted(root.rglob(f"*{kernel}-py*.kernel"))


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    root = tmp_path_factory.mktemp("kernels")
    (root / "tiny").mkdir()
    for module, source in SOURCES.items():
        (root / "tiny" / f"{module}.py").write_text(source)
    assert run(root) == ([11, 2, 3], ALL, "")
    return root


@pytest.fixture
def root(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy", copy_function=shutil.copy)


def test_a_copy_that_cannot_be_written_loads_its_cache_after_unrelated_edits(root):
    edit(root, "constants", "STEP", "UNUSED = 1\nSTEP")
    edit(root, "outer", "@kernel", "# a comment\n@kernel")
    # Permissions do not hold for root, so every write is made to fail.
    refusing = """
import sys
def refuse(event, arguments):
    if event == "os.mkdir" or event == "open" and arguments[2] & 3:
        raise PermissionError(13, "Permission denied")
sys.addaudithook(refuse)
"""
    assert run(root, refusing) == ([11, 2, 3], [], "")


def test_an_edit_in_another_module_recompiles_the_kernels_that_it_reaches(root):
    edit(root, "constants", "10", "20")
    assert run(root) == ([21, 2, 3], ["stepped"], "")
    edit(root, "inner", "x + ", "x - ")
    edit(root, "table", "2]", "7]")
    edit(root, "records", "low high", "high low")
    assert run(root) == ([-19, 7, 4], ALL, "")
    assert len(entries(root, "stepped")) == 2  # of three versions


def test_the_entries_of_a_removed_kernel_go(root):
    edit(root, "outer", "def low(", "def lowest(")
    edit(root, "table", "2]", "7]")
    assert entries(root, ".low")
    assert run(root) == ([11, 7], ["looked_up"], "")
    assert not entries(root, ".low")


def test_damaged_entries_are_replaced(root):
    (emptied,), (flipped,) = entries(root, "stepped"), entries(root, ".low")
    emptied.write_bytes(b"")
    content = bytearray(flipped.read_bytes())
    content[len(content) // 2] ^= 1
    flipped.write_bytes(content)
    assert run(root) == ([11, 2, 3], ["stepped", "low"], "")
    assert run(root) == ([11, 2, 3], [], "")


def test_the_users_cache_stands_in_for_the_installations(root):
    shutil.rmtree(root / "tiny" / "__pycache__")
    (root / "tiny" / "__pycache__").touch()
    assert run(root) == ([11, 2, 3], ALL, "")
    assert run(root) == ([11, 2, 3], [], "")
    assert entries(root / "user")


@pytest.mark.skipif(os.name != "posix", reason="limits the size of files")
def test_a_full_disk_costs_one_warning(root):
    shutil.rmtree(root / "tiny" / "__pycache__")
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    values, compiled, warnings = run(root, full)
    assert (values, compiled) == ([11, 2, 3], ALL)
    (warning,) = warnings.splitlines()
    assert f"compiled code cannot be saved in {root / 'user'}" in warning
    assert not entries(root) and not list(root.rglob("*.tmp"))
