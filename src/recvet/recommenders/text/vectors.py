"""Embeddings of item text, from the cache where they are in it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from recvet.core.errors import InputError
from recvet.core.interrupting import interruptible
from recvet.reading.meaning.models import Meaning, embedder
from recvet.recommenders.text.cache import Cache

_TEXTS_A_STEP = 4096


def choose_model(wanted: bool | str, usual: str, notices: list[str]) -> str | None:
    """A model that the user names must load. The usual one is done without if it does not."""
    if not wanted:
        return None
    model = usual if wanted is True else wanted
    try:
        embedder(model)
    except InputError as error:
        if wanted is not True:
            raise
        notices.append(f"Items are compared by their words alone, without embeddings. {error}")
        return None
    return model


def item_vectors(model: str, texts: Sequence[str]) -> NDArray[np.float16]:
    """Kept step by step, so that an interrupted fit goes on where it stopped."""
    from recvet.language.neural.checkpoint import on_disk

    checkpoint = on_disk(model, Path())
    cache = Cache("vectors", [model, checkpoint and checkpoint.revision])
    known = cache.get(set(texts))
    # Texts of like length share a batch.
    missing = sorted(set(texts) - known.keys(), key=lambda text: (len(text), text))
    for start in range(0, len(missing), _TEXTS_A_STEP):
        step = missing[start : start + _TEXTS_A_STEP]
        with interruptible():
            rows = Meaning(embeddings=model).vectors(step).astype("<f2")
        new = {text: row.tobytes() for text, row in zip(step, rows, strict=True)}
        cache.put(new)
        known |= new
    return np.frombuffer(b"".join(known[text] for text in texts), "<f2").reshape(len(texts), -1)
