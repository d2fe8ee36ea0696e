"""The parts of a BERT run that go in a model folder."""

from ..optree import parse
from ..tokens import pad_tokens
from ..training.exporting import Exportable
from ..training.folder import Run
from .inputs import Reader
from .training import new_model


def exportable(run: Run) -> Exportable:
    model, reader = new_model(run), Reader(run.inputs)
    example = pad_tokens([reader.read(parse(text).tree) for text in ("a+b", "x")], reader.padding)
    inputs = {name: run.inputs[name] for name in ("most_tokens", "padding", "tokenizer")}
    return Exportable(model, example._asdict(), model.dimension, inputs, has_decoder=False)
