"""Where a BERT starts: a pretrained model, one that forte trained, or a compact one for LaTeX tokens."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tokenizers import Regex, Tokenizer, models, pre_tokenizers, processors
from transformers import AutoConfig, AutoModelForMaskedLM, AutoTokenizer, RoFormerConfig

from ...errors import ForteError
from ..models import DESCRIPTION, SHIPPED, TRAINING, read_model
from ..optree import Node
from ..tokens import TOKEN
from ..training import SCRATCH
from ..training.folder import read_run
from ..training.loading import loading
from .inputs import spell
from .recipes import Recipe

_SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
_VOCABULARY, _WIDTH = 1500, 128


def own_folder(start: str) -> Path | None:
    """The training folder or model folder that `start` names, if forte made it."""
    folder = SHIPPED.get(start, Path(start))
    is_own = start != SCRATCH and any((folder / name).is_file() for name in (TRAINING, DESCRIPTION))
    return folder if is_own else None


def describe(recipe: Recipe, trees: Sequence[Node]) -> dict[str, Any]:
    """The architecture and the tokenizer, saved so that a run resumes and exports with no download."""
    if folder := own_folder(recipe.start):
        if (run := read_run(folder) if (folder / TRAINING).is_file() else read_model(folder)).type != "bert":
            raise ForteError(f"{recipe.start} holds a {run.type} model, so a bert model cannot start from it")
        if "config" in run.inputs:
            return run.inputs
        # A model folder does not record its architecture. Any but the compact one is refused as it loads.
        tokenizer = Tokenizer.from_str(json.dumps(run.inputs["tokenizer"]))
        padding, mask, config = *map(_SPECIAL.index, ("[PAD]", "[MASK]")), _compact(tokenizer, recipe)
    elif recipe.start == SCRATCH:
        tokenizer = _latex_tokenizer(trees)
        padding, mask, config = *map(_SPECIAL.index, ("[PAD]", "[MASK]")), _compact(tokenizer, recipe)
    else:
        with loading(recipe.start):
            config = AutoConfig.from_pretrained(recipe.start)
            loaded = AutoTokenizer.from_pretrained(recipe.start)
        tokenizer, padding, mask = loaded.backend_tokenizer, loaded.pad_token_id, loaded.mask_token_id
        if mask is None or padding is None or config.is_encoder_decoder:
            raise ForteError(f"{recipe.start} is not a masked language model; start from one like BERT")
    return {
        "config": json.loads(config.to_json_string(use_diff=False)) | {"_name_or_path": ""},
        "tokenizer": json.loads(tokenizer.to_str()),
        "most_tokens": recipe.most_tokens,
        "padding": padding,
        "mask": mask,
    }


def untrained(inputs: dict[str, Any]) -> Any:
    config = AutoConfig.for_model(**inputs["config"])
    return AutoModelForMaskedLM.from_config(config, attn_implementation="eager").float()  # type: ignore[no-untyped-call]


def is_compact(inputs: dict[str, Any]) -> bool:
    """Whether it is, or was trained on from, the model that starts from scratch."""
    config = inputs["config"]
    return bool(config["model_type"] == RoFormerConfig.model_type and config["hidden_size"] == _WIDTH)


def pretrained(name: str) -> Any:
    with loading(name):
        return AutoModelForMaskedLM.from_pretrained(name, attn_implementation="eager").float()


def _compact(tokenizer: Tokenizer, recipe: Recipe) -> Any:
    # With learned positions, a small BERT guesses masked tokens by their frequency alone for a thousand
    # steps, and associates nothing. With rotary ones (Su et al., 2021), it attends to neighbours at once.
    return RoFormerConfig(
        vocab_size=tokenizer.get_vocab_size(),
        max_position_embeddings=recipe.most_tokens,
        embedding_size=_WIDTH,
        hidden_size=_WIDTH,
        num_hidden_layers=3,
        num_attention_heads=4,
        intermediate_size=384,
        initializer_range=0.06,
        # A model this small does not overfit in a CPU's budget, and dropout would take a third of that.
        hidden_dropout_prob=0.0,
        attention_probs_dropout_prob=0.0,
    )


def _latex_tokenizer(trees: Sequence[Node]) -> Tokenizer:
    split = pre_tokenizers.Split(Regex(TOKEN), "removed", invert=True)
    counts = Counter(token for tree in trees for token, _ in split.pre_tokenize_str(spell(tree)))
    vocabulary = _SPECIAL + [token for token, _ in counts.most_common(_VOCABULARY - len(_SPECIAL))]
    tokenizer = Tokenizer(
        models.WordLevel({token: number for number, token in enumerate(vocabulary)}, "[UNK]")
    )
    tokenizer.pre_tokenizer = split
    tokenizer.post_processor = processors.BertProcessing(
        *((token, vocabulary.index(token)) for token in ("[SEP]", "[CLS]"))
    )
    return tokenizer
