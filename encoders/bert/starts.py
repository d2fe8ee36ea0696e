"""Where a BERT starts: a pretrained model, or a compact one with a vocabulary of LaTeX tokens."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from tokenizers import Regex, Tokenizer, models, pre_tokenizers, processors
from transformers import AutoConfig, AutoModelForMaskedLM, AutoTokenizer, BertConfig
from transformers.utils import logging

from ...errors import ForteError
from ..optree import Node
from ..tokens import TOKEN
from .inputs import spell
from .recipes import SCRATCH, Recipe

_SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
_VOCABULARY = 1500
_COMPACT = {"hidden_size": 128, "num_hidden_layers": 3, "num_attention_heads": 4, "intermediate_size": 384}


def describe(recipe: Recipe, trees: Sequence[Node]) -> dict[str, Any]:
    """The architecture and the tokenizer, with which a run resumes and exports wherever it is."""
    if recipe.start == SCRATCH:
        tokenizer, padding, mask = _latex_tokenizer(trees), _SPECIAL.index("[PAD]"), _SPECIAL.index("[MASK]")
        config = BertConfig.from_dict(
            _COMPACT
            | {"vocab_size": tokenizer.get_vocab_size(), "max_position_embeddings": recipe.most_tokens}
            # A model this small does not overfit in a CPU's budget, and dropout would take a third of that.
            | {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
        )
    else:
        with _loading(recipe.start):
            config, loaded = (
                AutoConfig.from_pretrained(recipe.start),
                AutoTokenizer.from_pretrained(recipe.start),
            )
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


def pretrained(name: str) -> Any:
    with _loading(name):
        return AutoModelForMaskedLM.from_pretrained(name, attn_implementation="eager").float()


@contextmanager
def _loading(name: str) -> Iterator[None]:
    # Heads that are left behind, or made afresh, are expected.
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        yield
    except (OSError, ValueError) as error:
        raise ForteError(
            f"{name} cannot be loaded as a pretrained model: {str(error).splitlines()[0]}"
        ) from error


def _latex_tokenizer(trees: Sequence[Node]) -> Tokenizer:
    split = pre_tokenizers.Split(Regex(TOKEN), "removed", invert=True)
    counts = Counter(token for tree in trees for token, _ in split.pre_tokenize_str(spell(tree)))
    words = _SPECIAL + [token for token, _ in counts.most_common(_VOCABULARY - len(_SPECIAL))]
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, "[UNK]"))
    tokenizer.pre_tokenizer = split
    tokenizer.post_processor = processors.BertProcessing(
        *((word, words.index(word)) for word in ("[SEP]", "[CLS]"))
    )
    return tokenizer
