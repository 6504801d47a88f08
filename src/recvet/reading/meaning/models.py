"""Embeddings and entailment where their models are installed, and shared words where not."""

import re
import zlib
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from recvet.core.errors import missing_extra

if TYPE_CHECKING:
    from recvet.language.neural.checkpoint import Checkpoint

Rows = NDArray[np.float32]
_Input = TypeVar("_Input", bound=Hashable)

_WORD = re.compile(r"\w{3,}|\d+")
_STEM = 6
_HASHED_WIDTH = 1024
_MOST_REMEMBERED = 100_000
_DIGITS = 4


class Relations(NamedTuple):
    """For each pair, the chance that the first text entails the second, or contradicts it."""

    entails: Rows
    contradicts: Rows


@dataclass(frozen=True)
class Meaning:
    """Each model is a name on the hub or a folder. It is loaded when it is first used."""

    embeddings: str | None = None
    entailment: str | None = None

    @property
    def has_embeddings(self) -> bool:
        return self.embeddings is not None

    @property
    def has_entailment(self) -> bool:
        return self.entailment is not None

    @property
    def method(self) -> str:
        """What "compared by" goes on with, in a report."""
        first = f"embeddings ({Path(self.embeddings).name})" if self.embeddings else "shared words"
        return (
            f"{first} and entailment ({Path(self.entailment).name})" if self.entailment else first
        )

    def vectors(self, texts: Sequence[str]) -> Rows:
        """A row of length 1 for each text, so that a product of rows is a cosine."""
        rows = embedder(self.embeddings)(texts) if self.embeddings else _hashed_words(texts)
        return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9))

    def relations(self, pairs: Sequence[tuple[str, str]]) -> Relations:
        assert self.entailment is not None
        return Relations(*entailer(self.entailment)(pairs).round(_DIGITS).T)


class _Remembering(Generic[_Input]):
    """Each look at a check measures all its answers again, and most texts were seen before."""

    def __init__(self, model: Callable[[Sequence[_Input]], Rows]) -> None:
        self._model = model
        self._rows: dict[_Input, Rows] = {}

    def __call__(self, inputs: Sequence[_Input]) -> Rows:
        if not inputs:
            return self._model(inputs)
        if len(self._rows) > _MOST_REMEMBERED:
            self._rows.clear()
        if new := [each for each in dict.fromkeys(inputs) if each not in self._rows]:
            self._rows |= zip(new, self._model(new), strict=True)
        return np.array([self._rows[each] for each in inputs])


@cache
def embedder(model: str) -> _Remembering[str]:
    checkpoint = _fetch(model)
    from recvet.language.neural.encoders import Embedder

    return _Remembering(Embedder(checkpoint))


@cache
def entailer(model: str) -> _Remembering[tuple[str, str]]:
    checkpoint = _fetch(model)
    from recvet.language.neural.encoders import Entailer

    return _Remembering(Entailer(checkpoint))


def _fetch(model: str) -> "Checkpoint":
    try:
        from recvet.language.neural import checkpoint, encoders  # noqa: F401
    except ModuleNotFoundError:
        raise missing_extra(f"The model '{model}'", "local") from None
    return checkpoint.on_disk(model, Path()) or checkpoint.download(model)


def _hashed_words(texts: Sequence[str]) -> Rows:
    rows = np.zeros((len(texts), _HASHED_WIDTH), np.float32)
    for row, text in zip(rows, texts, strict=True):
        stems = {word[:_STEM] for word in _WORD.findall(text.casefold())}
        row[[zlib.crc32(stem.encode()) % _HASHED_WIDTH for stem in stems]] = 1
    return rows
