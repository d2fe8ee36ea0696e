from dataclasses import replace

import pytest

from forte import parse
from forte.encoders.training.corpus import Corpus, Row
from forte.retriever.sources import Sources


@pytest.fixture(scope="session")
def formulas():
    return [row.formula for row in Sources([], "sample")]


@pytest.fixture(scope="session")
def trees(formulas):
    return [parse(formula).tree for formula in formulas]


@pytest.fixture(scope="session")
def corpus(formulas):
    return Corpus(Row(formula, str(number // 5)) for number, formula in enumerate(formulas))


@pytest.fixture(scope="session")
def runs():
    for module in ("torch", "transformers"):
        pytest.importorskip(module, reason="training needs the train extra")
    import torch

    from forte.encoders.training import runs

    torch.set_num_threads(1)  # Threads only slow models this small, and by much on a busy machine.
    return runs


@pytest.fixture(scope="session")
def recipes(runs):
    """Each type of model, small enough to train in seconds."""
    from forte.encoders.forte.inputs import Bounds
    from forte.encoders.forte.recipes import Recipe, Sizes

    forte = Recipe(40, 24, 0.02, Sizes(16, 24, 2, 16), Bounds(6, 7, 24), 24, retrieval=True)
    return {
        "forte": forte,
        "seq2seq": replace(forte, retrieval=False),
        "bert": replace(runs.choose_recipe("bert", None), steps=30, pairs=8, batch=16),
    }


@pytest.fixture(scope="session")
def trained(runs, recipes, corpus, tmp_path_factory):
    """Gives the folder and the steps of a finished run of a type of model."""
    done = {}

    def train(model_type):
        if model_type not in done:
            folder = tmp_path_factory.mktemp(model_type)
            done[model_type] = (
                folder,
                list(runs.train(model_type, recipes[model_type], corpus, folder, "cpu")),
            )
        return done[model_type]

    return train
