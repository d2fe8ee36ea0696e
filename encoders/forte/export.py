"""The parts of a FORTE run that go in a model folder."""

from ..optree import parse
from ..training.exporting import Exportable
from ..training.folder import Run
from .inputs import pad
from .training import new_model


def exportable(run: Run) -> Exportable:
    model = new_model(run)
    language = model.language
    example = pad([language.source(parse(text).tree) for text in ("a+b", "x")], language.bounds.depth)
    inputs = {"bounds": run.recipe["bounds"], "vocabulary": language.vocabulary.labels}
    return Exportable(model, example._asdict(), run.recipe["sizes"]["dimension"], inputs, has_decoder=True)
