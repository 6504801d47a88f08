"""RewriteDetection (Wang et al. 2025): a model foresees a model's text better than a person's."""

import asyncio
import re
from collections import OrderedDict
from collections.abc import Sequence
from math import ceil
from statistics import fmean
from typing import Literal, NamedTuple

from pydantic import Field

from recvet.core.hashing import derive_seed, seeded_order
from recvet.core.messages import Message
from recvet.guards.base import Settings
from recvet.language.pack import fill
from recvet.recommenders.llm import Llm
from recvet.recommenders.text.cache import Cache

_FORMAT = 1
_FEWEST_WORDS, _MOST_WORDS = 16, 160
_GRAM_SIZES = (1, 2, 3)
_TOKENS_A_WORD = 1.5
_REMEMBERED_SCORES = 10_000


class RewriteSettings(Settings):
    action: Literal["flag", "restore", "drop"] = "flag"
    continuations: int = Field(3, ge=1, strict=True)
    calibration: int = Field(40, ge=1, strict=True)
    false_alarms: float = Field(0.05, gt=0, lt=1)
    texts_a_request: int = Field(5, ge=1, strict=True)


class Screening(NamedTuple):
    """`flagged` has the scores by text. `unscreened` counts those left for a later request."""

    flagged: dict[str, float]
    calls: int
    unscreened: int


class RewriteDetector:
    threshold: float

    def __init__(self, llm: Llm, prompt: str, settings: RewriteSettings) -> None:
        self._llm, self._prompt, self._settings = llm, prompt, settings
        identity = [_FORMAT, llm.identity, prompt, settings.continuations]
        self._disk = Cache("rewrites", identity) if llm.identity else None
        self._scores: OrderedDict[str, float] = OrderedDict()

    async def calibrate(self, clean: Sequence[str], seed: int) -> None:
        """Split conformal: a text like these exceeds the threshold with at most `false_alarms`."""
        sample = seeded_order(_judged(clean), seed)[: self._settings.calibration]
        self._rank(len(sample), "long enough descriptions in data.catalog and rewrites.calibration")
        scores = sorted((await self.scores(sample, len(sample)))[0].values())
        self.threshold = scores[self._rank(len(scores), "descriptions that its llm continues") - 1]

    async def screen(self, texts: Sequence[str]) -> Screening:
        judged = _judged(texts)
        scores, calls = await self.scores(judged, self._settings.texts_a_request)
        flagged = {text: score for text, score in scores.items() if score > self.threshold}
        return Screening(flagged, calls, len(judged) - len(scores))

    async def scores(self, texts: Sequence[str], most_new: int) -> tuple[dict[str, float], int]:
        """By text, and the number of calls made. A text that the model failed on has none."""
        scores = {text: self._scores[text] for text in texts if text in self._scores}
        if self._disk and (missing := [text for text in texts if text not in scores]):
            kept = await asyncio.to_thread(self._disk.get, missing)
            scores |= {text: float(value) for text, value in kept.items()}
        new = [text for text in texts if text not in scores][:most_new]
        measured = zip(new, await asyncio.gather(*map(self._measure, new)), strict=True)
        fresh = {text: score for text, score in measured if score is not None}
        if self._disk and fresh:
            await asyncio.to_thread(self._disk.put, {t: repr(s).encode() for t, s in fresh.items()})
        self._scores |= scores | fresh
        while len(self._scores) > _REMEMBERED_SCORES:
            self._scores.popitem(last=False)
        return scores | fresh, len(new) * self._settings.continuations

    async def _measure(self, text: str) -> float | None:
        words = text.split()[:_MOST_WORDS]
        half = len(words) // 2
        asked = [Message(role="user", content=fill(self._prompt, opening=" ".join(words[:half])))]
        seeds = (derive_seed(text, repeat) for repeat in range(self._settings.continuations))
        tokens = ceil(half * _TOKENS_A_WORD)
        written = await asyncio.gather(*(self._llm.write(asked, seed, tokens) for seed in seeds))
        if not all(written):
            return None
        return fmean(overlap(" ".join(words[half:]), each) for each in written)

    def _rank(self, size: int, what: str) -> int:
        rank = ceil((size + 1) * (1 - self._settings.false_alarms) - 1e-9)
        if rank > size:
            needed = ceil(1 / self._settings.false_alarms - 1e-9) - 1
            raise ValueError(f"needs {needed} {what} to set its threshold, and has {size}.")
        return rank


def overlap(real: str, continuation: str) -> float:
    """The share of the real text's n-grams that the continuation has too, averaged over n."""
    pairs = ((_grams(real, size), _grams(continuation, size)) for size in _GRAM_SIZES)
    return fmean(len(own & other) / max(len(own), 1) for own, other in pairs)


def _grams(text: str, size: int) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.casefold())
    return {tuple(words[at : at + size]) for at in range(len(words) - size + 1)}


def _judged(texts: Sequence[str]) -> list[str]:
    """Half of a short text says too little."""
    return [text for text in dict.fromkeys(texts) if len(text.split()) >= _FEWEST_WORDS]
