from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from forte import ForteError, Index, parse
from forte.encoders.forte.encoder import ForteEncoder
from forte.encoders.forte.inputs import Bounds, pad, traverse
from forte.encoders.forte.vocabulary import END, Vocabulary
from forte.encoders.models import SHIPPED, find_model
from forte.retriever.sources import Sources

BOUNDS = Bounds(depth=3, degree=3, nodes=20)
SAMPLE = [row.formula for row in Sources([], "sample")]


def trees(*texts):
    return [parse(text).tree for text in texts]


@pytest.fixture(scope="module")
def shipped():
    return ForteEncoder(find_model("forte"))


@pytest.fixture(scope="module")
def recipe():
    pytest.importorskip("torch", reason="training needs the train extra")
    from forte.encoders.forte.checkpoint import Recipe
    from forte.encoders.forte.model import Sizes

    return Recipe(steps=60, batch=24, learning_rate=0.02, bounds=Bounds(6, 7, 24), sizes=Sizes(16, 24, 2, 16))


@pytest.fixture(scope="module")
def trained(recipe, tmp_path_factory):
    from forte.encoders.forte.training import train

    folder = tmp_path_factory.mktemp("training")
    return folder, list(train(SAMPLE, folder, recipe))


def test_a_rare_symbol_is_the_unknown_of_its_type():
    vocabulary = Vocabulary.count(trees("x+1", "x+1", "y+2"), per_type=1)
    x, y, z, one, two = map(vocabulary.id_of, trees("x", "y", "z", "1", "2"))
    assert y == z and len({x, y, one, two}) == 4


def test_the_encoder_walks_depth_first_with_tree_positions():
    [tree] = trees("a+b^2")
    vocabulary = Vocabulary.count([tree], 9)
    batch = pad([traverse(tree, vocabulary, BOUNDS)], BOUNDS.depth)
    assert batch.symbols[0].tolist() == [vocabulary.id_of(node) for node in tree.walk()]
    assert batch.positions[0].tolist() == [[0, 0, 0], [1, 0, 0], [2, 0, 0], [2, 1, 0], [2, 2, 0]]


def test_the_decoder_target_ends_every_nodes_children():
    [tree] = trees("a+b")
    vocabulary = Vocabulary.count([tree], 9)
    plus, a, b = map(vocabulary.id_of, tree.walk())
    batch = pad([traverse(tree, vocabulary, BOUNDS, ends=True)], BOUNDS.depth)
    assert batch.symbols[0].tolist() == [plus, a, END, b, END, END]
    assert batch.positions[0, :, :2].tolist() == [[0, 0], [1, 0], [1, 1], [2, 0], [2, 1], [3, 0]]


def test_formulas_past_the_models_bounds_get_vectors_of_their_own(shipped):
    deep, wide, large = r"\sqrt{" * 90 + "x" + "}" * 90, "+".join("x" * 400), "=".join(SAMPLE[:1] * 200)
    vectors = shipped.encode(trees(deep, wide, large))
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-4)
    assert (vectors @ vectors.T)[np.triu_indices(3, 1)].max() < 0.9


def test_a_vector_does_not_depend_on_its_batch(shipped):
    together = shipped.encode(trees(*SAMPLE[:40]))
    assert np.concatenate([shipped.encode([tree]) for tree in trees(*SAMPLE[:40])]) == pytest.approx(
        together, abs=1e-5
    )


def test_the_shipped_model_knows_a_formula_in_other_letters(shipped):
    vectors = shipped.encode(trees(r"\frac{-q\pm\sqrt{q^2-4pr}}{2p}", *SAMPLE))
    assert r"\sqrt{b^2-4ac}" in SAMPLE[np.argmax(vectors[1:] @ vectors[0])]
    assert sum(path.stat().st_size for path in SHIPPED["forte"].iterdir()) < 10e6


def test_cuda_that_cannot_be_had_is_an_error():
    import onnxruntime

    if "CUDAExecutionProvider" in onnxruntime.get_available_providers():
        pytest.skip("this ONNX Runtime has CUDA")
    with pytest.raises(ForteError, match="onnxruntime-gpu"):
        ForteEncoder(find_model("forte"), "cuda")


def test_training_lowers_both_losses(trained):
    losses = np.array([step[1:] for step in trained[1]])
    assert (losses[-10:].mean(0) < 0.9 * losses[:5].mean(0)).all()


def test_a_resumed_run_equals_an_unbroken_one(recipe, tmp_path, monkeypatch):
    from forte.encoders.forte import training

    monkeypatch.setattr(training, "_CHECKPOINT_STEPS", 2)
    recipe = replace(recipe, steps=6)
    unbroken = list(training.train(SAMPLE, tmp_path / "unbroken", recipe))
    list(islice(training.train(SAMPLE, tmp_path / "broken", recipe), 3))
    assert list(training.train(SAMPLE, tmp_path / "broken", recipe)) == unbroken[2:]
    with pytest.raises(ForteError, match="other formulas or settings"):
        next(training.train(SAMPLE[1:], tmp_path / "broken", recipe))
    with pytest.raises(ForteError, match="neither empty nor"):
        next(training.train(SAMPLE, tmp_path, recipe))


def test_the_exported_model_agrees_with_torch_and_searches(trained, tmp_path):
    import torch

    from forte.encoders.forte.checkpoint import load_state, read_run
    from forte.encoders.forte.export import export

    assert export(trained[0], tmp_path / "model") == 60
    run = read_run(trained[0])
    model = run.new_model()
    load_state(trained[0], model)
    some = trees(*SAMPLE[::9], "x")
    batch = pad([traverse(tree, run.vocabulary, run.recipe.bounds) for tree in some], run.recipe.bounds.depth)
    expected = model(*map(torch.from_numpy, batch)).detach().numpy()
    assert ForteEncoder(find_model(tmp_path / "model")).encode(some) == pytest.approx(expected, abs=1e-5)
    with Index.create(tmp_path / "index", encoders=["forte", tmp_path / "model"]) as index:
        index.add(SAMPLE[:30])
        assert index.search(SAMPLE[7], weight=1)[0].formula == SAMPLE[7]
        assert [encoder.dimension for encoder in index.info().encoders] == [128, 16]
