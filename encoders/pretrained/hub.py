"""Download the few files of a Hub model that ONNX Runtime needs."""

import re
from contextlib import suppress
from pathlib import Path

from ...errors import ForteError, first_line
from .layout import has_only_quantised, needed_files

_PATIENCE = 10  # seconds for the Hub's first answer, so that a mistyped name fails soon


def is_hub_name(name: str) -> bool:
    """Whether it reads `owner/model`, and cannot be a path since nothing here is called `owner`."""
    return bool(re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name)) and not Path(name).parent.exists()


def download(name: str, *, prefer_quantised: bool = False) -> Path:
    """The model's folder in the Hub client's cache. With no network, an earlier download serves."""
    from huggingface_hub import HfApi, hf_hub_download, try_to_load_from_cache  # It is slow to import.

    try:
        info = HfApi().model_info(name, timeout=_PATIENCE)
    except Exception as error:  # The client's errors differ with its HTTP library.
        with suppress(ValueError):  # The client refuses some names.
            config = try_to_load_from_cache(name, "config.json")
            # A quantised file that was downloaded for documents must not stand in for the full model.
            if isinstance(config, str) and (prefer_quantised or not has_only_quantised(Path(config).parent)):
                return Path(config).parent
        raise ForteError(
            f"{name} is not a folder, and the Hugging Face Hub did not give such a model: {first_line(error)}"
        ) from error
    wanted = needed_files([file.rfilename for file in info.siblings or ()], prefer_quantised=prefer_quantised)
    if not wanted:
        raise ForteError(f"{name} has none of the files of a sentence encoder")
    try:
        paths = [Path(hf_hub_download(name, file)) for file in wanted]
    except Exception as error:
        raise ForteError(f"{name} could not be downloaded: {first_line(error)}") from error
    return paths[0].parents[wanted[0].count("/")]
