"""Start, resume and export a run of any type of model. transformers is imported only for a BERT."""

import json
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ...errors import ForteError
from ..bert import recipes as bert
from ..forte import recipes as forte
from ..forte.training import ForteTask, plan
from .corpus import Corpus
from .devices import torch_device
from .exporting import write_model
from .folder import STATE, Run, find_run, read_run, write_run
from .loop import Step, Task, optimise
from .relatives import SIGNALS

Recipe = forte.Recipe | bert.Recipe

_FLAGS = {"start": "--from"}


def choose_recipe(model_type: str, preset: str | None, **changes: Any) -> Recipe:
    """A preset, with the fields in `changes` replaced. A change of None is ignored."""
    presets = bert.PRESETS if model_type == "bert" else forte.PRESETS
    preset = preset or ("small" if model_type == "seq2seq" else "shipped")
    if preset not in presets:
        raise ForteError(f"{model_type} has no preset {preset}; choose from {', '.join(presets)}")
    changes = {name: value for name, value in changes.items() if value is not None}
    for name in changes:
        if not hasattr(presets[preset], name) or (model_type, name) == ("seq2seq", "positions"):
            raise ForteError(f"{_FLAGS.get(name, '--' + name)} does not apply to {model_type}")
    recipe = replace(presets[preset], **changes)
    for name in {*recipe.without} - {*SIGNALS}:
        raise ForteError(f"there is no signal {name}; choose from {', '.join(SIGNALS)}")
    if recipe.without and not recipe.retrieval:
        raise ForteError("--without applies only to the retrieval loss; add --retrieval")
    return recipe


def is_current(run: Run) -> bool:
    """A run of format 1 goes on with its own settings, on trees as written. Its digest no longer holds."""
    return bool(run.inputs.get("normal"))


def check(model_type: str, recipe: Recipe, folder: Path, device: str) -> None:
    """Check the device and the folder, before time is spent on reading a corpus."""
    torch_device(device)
    run = find_run(folder)
    if run and (
        run.type != model_type or (is_current(run) and run.recipe != json.loads(json.dumps(asdict(recipe))))
    ):
        raise ForteError(
            f"{folder} holds a run with other settings; repeat its command, or choose another folder"
        )


def train(
    model_type: str, recipe: Recipe, corpus: Corpus, folder: Path, device: str = "auto"
) -> Iterator[Step]:
    """Train into `folder`, going on from its checkpoint if it has one."""
    check(model_type, recipe, folder, device)
    corpus.check_trainable()
    run = find_run(folder)
    if run and is_current(run) and run.corpus != corpus.digest:
        raise ForteError(
            f"{folder} holds a run on other formulas; repeat its command, or choose another folder"
        )
    task: Task
    if isinstance(recipe, bert.Recipe):
        from ..bert import training

        run = run or training.plan(recipe, corpus)
        task = training.BertTask(run, resumed=(folder / STATE).exists())
    else:
        run = run or plan(model_type, recipe, corpus)
        task = ForteTask(run)
    write_run(folder, run)
    return optimise(task, corpus, folder, run.recipe["steps"], run.recipe["seed"], torch_device(device))


def export(source: Path, output: Path) -> int:
    """Write a model folder from the last checkpoint, and return the step that it had reached."""
    run = read_run(source)
    if run.type == "bert":
        from ..bert.export import exportable
    elif run.type == "forte":
        from ..forte.export import exportable
    else:
        raise ForteError(
            f"{source} holds a {run.type} model, which is only a baseline for `forte reconstruct`"
        )
    return write_model(source, run, exportable(run), output)
