"""From a checkpoint to CTranslate2's 8-bit format.

CTranslate2's own converter needs PyTorch. Its model specifications take NumPy arrays, so the
weights go in straight from the safetensors files.
"""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import deserialize

from recvet.core.hashing import digest
from recvet.language.neural.checkpoint import Checkpoint

Weights = dict[str, NDArray[np.float32]]

_FLOATS = {"F16": "<f2", "F32": "<f4"}


def converted(checkpoint: Checkpoint, specify: Callable[[Checkpoint], Any]) -> Path:
    """The folder of the converted model. The first use makes it."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "recvet" / "models"
    folder = cache / digest(checkpoint.revision, "int8")
    if not folder.exists():
        spec = specify(checkpoint)
        spec.register_vocabulary(list(map(token_name, range(checkpoint.config["vocab_size"]))))
        spec.config.bos_token = spec.config.eos_token = spec.config.unk_token = token_name(0)
        spec.validate()
        spec.optimize(quantization="int8")
        _save(spec, folder)
    return folder


def token_name(token_id: int) -> str:
    """Tokens are named by their id, which spares the converter the tokenizer's vocabulary."""
    return str(token_id)


def read_weights(checkpoint: Checkpoint) -> Weights:
    return {
        name: _widen(tensor["data"], tensor["dtype"]).reshape(tensor["shape"])
        for file in sorted(checkpoint.folder.glob("*.safetensors"))
        for name, tensor in deserialize(file.read_bytes())  # type: ignore[no-untyped-call]
        if tensor["dtype"] in ("BF16", *_FLOATS)
    }


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _save(spec: Any, folder: Path) -> None:
    """Whole or not at all, also if another process converts the same model."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "model")
        draft.mkdir()
        spec.save(str(draft))
        if not folder.exists():
            draft.rename(folder)


def _widen(content: bytes, dtype: str) -> NDArray[np.float32]:
    if dtype == "BF16":
        # NumPy has no bfloat16. It is the upper half of a float32.
        return (np.frombuffer(content, "<u2").astype(np.uint32) << 16).view(np.float32)
    return np.frombuffer(content, _FLOATS[dtype]).astype(np.float32)
