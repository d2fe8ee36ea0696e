"""ONNX Runtime sessions, on the device that was asked for or not at all."""

from pathlib import Path
from typing import Any

from ..errors import ForteError

DEVICES = ("auto", "cpu", "cuda")
_CPU, _CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"


def open_session(path: Path, device: str, threads: int) -> Any:
    import onnxruntime

    if device not in DEVICES:
        raise ForteError(f"unknown device {device!r}; choose from {', '.join(DEVICES)}")
    use_cuda = device != "cpu" and _CUDA in onnxruntime.get_available_providers()
    if device == "cuda" and not use_cuda:
        raise ForteError("this ONNX Runtime has no CUDA support; replace onnxruntime with onnxruntime-gpu")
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
