"""The one place that says what to install."""

from importlib.util import find_spec

from recvet.core.errors import missing_extra

_NEEDED = ("torch", "transformers", "peft", "huggingface_hub")


def require_extra(feature: str) -> None:
    if not all(map(find_spec, _NEEDED)):
        raise missing_extra(feature, "train")
