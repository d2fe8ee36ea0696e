"""ONNX Runtime sessions, on the device that was asked for or not at all, fed batches of like length."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..errors import ForteError

_CPU, _CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
_CPU_CELLS, _GPU_CELLS = 2048, 32_768  # padded steps in one call of a model

T = TypeVar("T")


class Session:
    def __init__(self, path: Path, device: str, threads: int = 1) -> None:
        self._session = _open(path, device, threads)
        self.on_gpu: bool = _CUDA in self._session.get_providers()

    def run(
        self, inputs: Sequence[T], length: Callable[[T], int], pad: Callable[[list[T]], Mapping[str, Any]]
    ) -> NDArray[np.float32]:
        """A vector for each input, of which there is at least one."""
        groups = by_length(list(map(length, inputs)), _GPU_CELLS if self.on_gpu else _CPU_CELLS)
        vectors = [self._session.run(None, pad([inputs[number] for number in group]))[0] for group in groups]
        return np.concatenate(vectors)[np.argsort(np.concatenate(groups))]


def by_length(lengths: Sequence[int], cells: int) -> list[list[int]]:
    """Numbers in groups of like length, each of which pads to about `cells` steps at most."""
    groups: list[list[int]] = []
    for number in sorted(range(len(lengths)), key=lengths.__getitem__):
        if not groups or (len(groups[-1]) + 1) * lengths[number] > cells:
            groups.append([])
        groups[-1].append(number)
    return groups


def _open(path: Path, device: str, threads: int) -> Any:
    import onnxruntime

    use_cuda = device != "cpu" and _CUDA in onnxruntime.get_available_providers()
    if device == "cuda" and not use_cuda:
        raise ForteError(
            "this ONNX Runtime has no CUDA support; "
            "uninstall onnxruntime, then install onnxruntime-gpu[cuda,cudnn]"
        )
    if use_cuda and hasattr(onnxruntime, "preload_dlls"):
        onnxruntime.preload_dlls()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    try:
        session = onnxruntime.InferenceSession(str(path), options, [_CUDA, _CPU] if use_cuda else [_CPU])
    except Exception as error:  # The runtime's errors have no common base.
        raise ForteError(f"{path} cannot be loaded as an ONNX model: {str(error).splitlines()[0]}") from error
    # The runtime falls back to the CPU without a word.
    if device == "cuda" and _CUDA not in session.get_providers():
        raise ForteError("CUDA did not start; check the driver, and install onnxruntime-gpu[cuda,cudnn]")
    return session
