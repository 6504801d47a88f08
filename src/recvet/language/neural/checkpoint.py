"""Finding a model's files: in a folder, in the download cache, or on the Hugging Face hub."""

import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

from huggingface_hub import snapshot_download

from recvet.core.errors import InputError, clip
from recvet.core.hashing import digest

_NEEDED = ("config.json", "tokenizer.json", "tokenizer_config.json", "*.safetensors")
_PATTERNS = ["*.json", "*.safetensors", "*.jinja"]


class Checkpoint(NamedTuple):
    folder: Path
    revision: str

    @property
    def config(self) -> Any:
        return json.loads((self.folder / "config.json").read_text(encoding="utf-8"))

    @property
    def content(self) -> str:
        """A digest of the weights, which is the same for every copy."""
        digests = []
        for path in sorted(self.folder.glob("*.safetensors")):
            with path.open("rb") as file:
                digests.append(hashlib.file_digest(file, "sha256").hexdigest())
        return digest(digests)

    @property
    def writes(self) -> bool:
        """Whether it is a language model that continues text, and not an encoder."""
        kinds = self.config.get("architectures") or ()
        return any(kind.endswith(("ForCausalLM", "LMHeadModel")) for kind in kinds)


def on_disk(model: str, beside: Path) -> Checkpoint | None:
    """The model, if it needs no download. A cached one is never updated behind the user's back."""
    if (folder := beside / model).is_dir():
        files = sorted(folder.glob("*.safetensors"))
        sizes = [(file.name, file.stat().st_size, file.stat().st_mtime) for file in files]
        return _complete(model, Checkpoint(folder, digest(sizes)))
    try:
        folder = Path(snapshot_download(model, allow_patterns=_PATTERNS, local_files_only=True))
        return _complete(model, Checkpoint(folder, folder.name))
    except (OSError, ValueError, InputError):
        return None


def download(model: str) -> Checkpoint:
    try:
        folder = Path(snapshot_download(model, allow_patterns=_PATTERNS))
    except (OSError, ValueError) as error:
        raise InputError(
            f"The model '{model}' is no folder and could not be downloaded "
            f"({clip(' '.join(str(error).split()), 120)}). Check its name and your connection."
        ) from None
    return _complete(model, Checkpoint(folder, folder.name))


def _complete(model: str, checkpoint: Checkpoint) -> Checkpoint:
    for needed in _NEEDED:
        if not any(checkpoint.folder.glob(needed)):
            raise InputError(f"The model '{model}' has no {needed}. Choose another.")
    return checkpoint
