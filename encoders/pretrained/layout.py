"""Read how to run a model from its own files, as transformers and sentence-transformers save them."""

import json
from collections.abc import Collection
from pathlib import Path, PurePosixPath
from typing import Any

from ...errors import ForteError

_CONFIG, _TOKENIZER, _TOKENIZER_CONFIG = "config.json", "tokenizer.json", "tokenizer_config.json"
_MODULES, _LIMITS, _PROMPTS = "modules.json", "sentence_bert_config.json", "config_sentence_transformers.json"
_USUAL_WEIGHTS = ("onnx/model.onnx", "model.onnx")
# Optimum's name for a copy with 8-bit weights, and that of sentence-transformers for its most portable one.
_QUANTISED_WEIGHTS = (
    "onnx/model_quantized.onnx",
    "model_quantized.onnx",
    "onnx/model_quint8_avx2.onnx",
    "model_quint8_avx2.onnx",
)
_USUAL_LENGTH = 512
_UNSTATED_LENGTH = 10**6  # transformers writes a huge number for a length that it does not know
# Before its fifth version, sentence-transformers saved a flag for each kind of pooling.
_POOLING_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}


class NeedsExport(ForteError):
    """A model that only torch can run until it is converted."""


def needed_files(names: Collection[str], *, prefer_quantised: bool = False) -> list[str]:
    """Those of a repository's files that `weight_files` and `read_settings` use."""
    settings = (_CONFIG, _TOKENIZER, _TOKENIZER_CONFIG, _MODULES, _LIMITS, _PROMPTS)
    found = [name for name in names if name in settings or name.endswith(f"Pooling/{_CONFIG}")]
    return [*found, *_choose_weights(names, prefer_quantised)]


def weight_files(folder: Path, *, prefer_quantised: bool = False) -> list[Path]:
    """The ONNX file, and then any files of tensors that it keeps beside itself."""
    if names := _choose_weights(_files_in(folder), prefer_quantised):
        return [folder / name for name in names]
    if (folder / _CONFIG).is_file() or (folder / _MODULES).is_file():
        raise NeedsExport("it has no ONNX file")
    raise ForteError(f"it has no model.json, {_CONFIG} or ONNX file")


def is_quantised(weights: Path) -> bool:
    """Whether an ONNX file is named as a model's quantised copy."""
    return weights.name in _QUANTISED_WEIGHTS


def has_only_quantised(folder: Path) -> bool:
    """Whether the folder has a quantised copy of a model, and not the model at full precision."""
    return any(is_quantised(Path(name)) for name in _choose_weights(_files_in(folder), False))


def read_settings(folder: Path) -> dict[str, Any]:
    """The `inputs` of the model's description, as `TextEncoder` reads them.

    `pooling` is None if the model has layers after its pooling, so that only its own output will do.
    """
    if not (folder / _TOKENIZER).is_file():
        raise NeedsExport(f"it has no {_TOKENIZER}")
    tokenizer, config, limits = (_json(folder / name) for name in (_TOKENIZER, _CONFIG, _LIMITS))
    prompts = _json(folder / _PROMPTS)
    prefixes = {name: text for name, text in (prompts.get("prompts") or {}).items() if text}
    default = prefixes.get(prompts.get("default_prompt_name"), "")
    document = next(
        (prefixes[name] for name in ("document", "passage", "corpus") if name in prefixes), default
    )
    return {
        "most_tokens": int(limits.get("max_seq_length") or _most_tokens(folder, config, tokenizer)),
        "lower_case": bool(limits.get("do_lower_case")),
        "padding": int(config.get("pad_token_id") or 0),
        "pooling": _pooling(folder, has_prefixes=bool(prefixes)),
        "query_prefix": str(prefixes.get("query", default)),
        "document_prefix": str(document),
        "tokenizer": tokenizer,
    }


def _files_in(folder: Path) -> list[str]:
    found = [*folder.glob("*"), *folder.glob("onnx/*")]
    return [path.relative_to(folder).as_posix() for path in found if path.is_file()]


def _choose_weights(names: Collection[str], prefer_quantised: bool) -> list[str]:
    """A quantised copy if it is preferred and there, or else the full model, which has the shortest name."""
    preferred = _QUANTISED_WEIGHTS if prefer_quantised else ()
    models = sorted((name for name in names if name.endswith(".onnx")), key=lambda name: (len(name), name))
    chosen = next((name for name in (*preferred, *_USUAL_WEIGHTS, *models) if name in names), None)
    if chosen is None:
        return []
    return [chosen, *sorted(name for name in names if name.startswith((f"{chosen}_data", f"{chosen}.data")))]


def _most_tokens(folder: Path, config: dict[str, Any], tokenizer: dict[str, Any]) -> int:
    stated = _json(folder / _TOKENIZER_CONFIG).get("model_max_length") or _UNSTATED_LENGTH
    positions = config.get("max_position_embeddings") or 0
    if stated < _UNSTATED_LENGTH:
        return int(min(stated, positions) if positions > 0 else stated)
    truncation = (tokenizer.get("truncation") or {}).get("max_length")
    # RoBERTa and its kin reserve two positions.
    return int(truncation or (positions - 2 if positions > 2 else _USUAL_LENGTH))


def _pooling(folder: Path, *, has_prefixes: bool) -> str | None:
    """A model that names no pooling gets the mean, as it does in sentence-transformers."""
    modules = {module["type"].rpartition(".")[2]: module["path"] for module in _json(folder / _MODULES)}
    config = _json(folder / PurePosixPath(modules.get("Pooling", "1_Pooling")).name / _CONFIG)
    if has_prefixes and not config.get("include_prompt", True):
        raise ForteError("it leaves its prefixes out of the pooling, which forte cannot do")
    modes = config.get("pooling_mode") or [mode for flag, mode in _POOLING_FLAGS.items() if config.get(flag)]
    first, *others = [modes] if isinstance(modes, str) else modes or ["mean"]
    if others or modules.keys() - {"Transformer", "Pooling", "Normalize"}:
        return None
    if first not in _POOLING_FLAGS.values():
        raise ForteError(f"its pooling, {first}, is unknown")
    return str(first)


def _json(path: Path) -> Any:
    """A file that is absent says nothing."""
    try:
        return json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError as error:
        raise ForteError(f"its {path.name} is not JSON ({error})") from error
