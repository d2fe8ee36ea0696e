import shutil
import subprocess
import sys

import numpy as np

from forte import Index
from forte.encoders.fields import quantise
from forte.encoders.models import SHIPPED, read_model
from forte.encoders.partitions import COUNT, fit_centroids, partitions_of, read_centroids


def test_centroids_move_toward_their_vectors():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(8, 32)).repeat(100, 0) + rng.normal(size=(800, 32)) / 2
    vectors = quantise(points / np.linalg.norm(points, axis=1, keepdims=True))

    def closeness(centroids):
        return (vectors.astype(int) * centroids[partitions_of(vectors, centroids)]).sum(1).mean()

    assert closeness(fit_centroids(vectors, 40)) > 1.05 * closeness(vectors[::20])


def test_the_command_partitions_a_model_and_leaves_its_checksum(tmp_path):
    model, source = shutil.copytree(SHIPPED["bpit"], tmp_path / "model"), tmp_path / "formulas.txt"
    command = [sys.executable, "-m", "forte", "partition", model, source]
    source.write_text("x+1\nx+1\ny")
    refused = subprocess.run(command, capture_output=True, text=True)
    assert refused.returncode == 1 and "10,240 different formulas, and the sources have 2" in refused.stderr
    source.write_text("\n".join(f"x^{{{n}}}" + "+y" * (n % 5) for n in range(10 * COUNT)))
    subprocess.run(command, capture_output=True, check=True)
    assert read_centroids(read_model(model)).shape == (COUNT, 150)
    assert read_model(model).checksum == read_model(SHIPPED["bpit"]).checksum
    with Index.create(tmp_path / "index", encoders=[model]) as index:
        index.add(["a^2+b", r"\sin x"])
        assert index.search("a^2+b", weight=1)[0].formula == "a^2+b"
    assert list(tmp_path.glob("index/*/*/partition-ends-0"))
