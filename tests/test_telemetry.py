"""No dependency reports on its use, or leaves an id behind."""

import os
import subprocess
import sys

SCRIPT = """
import forte
forte.Index.build("index", "formulas.txt")
assert forte.Index.open("index").search("x+1")[0].match == "exact"
from huggingface_hub import constants
assert constants.HF_HUB_DISABLE_TELEMETRY
"""


def test_a_build_and_a_search_leave_only_fortes_cache_in_the_home_folder(tmp_path):
    (home := tmp_path / "home").mkdir()
    (tmp_path / "formulas.txt").write_text("x+1\n")
    # ONNX Runtime keeps quiet by itself where it sees the variables of a CI service, so few are passed on.
    kept = {
        name: os.environ[name] for name in ("PATH", "PYTHONPATH", "NUMBA_CACHE_DIR") if name in os.environ
    }
    subprocess.run([sys.executable, "-c", SCRIPT], cwd=tmp_path, env=kept | {"HOME": str(home)}, check=True)
    cache = home / ".cache" / "forte"
    assert [path for path in home.rglob("*") if path != cache.parent and not path.is_relative_to(cache)] == []
