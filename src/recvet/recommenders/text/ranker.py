"""Rankers that also follow what the user says."""

from abc import abstractmethod
from functools import cached_property
from typing import ClassVar

import numpy as np

from recvet.core.errors import InputError
from recvet.core.messages import Request
from recvet.language.tables.profiling import ProfilingWording
from recvet.reading.meaning.models import embedder
from recvet.recommenders.base import Arrays, Settings
from recvet.recommenders.inventory import Past, Rows
from recvet.recommenders.ranker import READ_BY_ALL, Ranker, Scores, Taste
from recvet.recommenders.text.features import Features, TextSettings
from recvet.recommenders.text.wants import WantsReader

_PROFILE_WEIGHT = 0.5
_RULED_OUT = 10
_MOST_UNWANTED = 12
_NOISE = 1e-12


class TextRanker(Ranker):
    """A score is a sum of three parts, each scaled so that its best item gets a fixed amount.

    They are the history (1), the request (`request_weight`) and the LLM's profile of the user.
    """

    settings_model: ClassVar[type[Settings]] = TextSettings
    reads = (*READ_BY_ALL, "user.profile", "messages")
    needs_interactions = False

    @abstractmethod
    def affinity(self, taste: Taste) -> Scores:
        """Each item's score from the history alone, on any scale."""

    @abstractmethod
    def affinity_parts(self, taste: Taste, rows: Rows) -> Scores:
        """Items of the taste × `rows`. Each column adds up to the affinity."""

    async def fit(self) -> None:
        self._adopt(await Features.learn(self.settings, self.parts, self.profiling, self.notices))

    def learned(self) -> Arrays:
        return self.features.arrays(self.inventory)

    def restore(self, learned: Arrays) -> None:
        """It goes on with the model that it was fitted with, whatever is installed now."""
        features = Features.of(learned)
        if features.model:
            embedder(features.model)
        else:
            self.notices.append("It was fitted without embeddings, and compares items by words.")
        self._adopt(features)

    def forget(self, user: str) -> None:
        super().forget(user)
        self.features.user_profiles.pop(user, None)

    def taste(self, request: Request, past: Past) -> Taste:
        taste = super().taste(request, past)
        if request.intent in ("avoid", "explain"):
            # Here the words are a question about items, and describe none.
            return taste._replace(words="")
        user = request.user.id or ""
        profile = self.features.user_profiles.get(user, "") if self.inventory.knows(user) else ""
        return taste._replace(profile=profile)

    def scores(self, taste: Taste) -> Scores:
        return np.asarray(sum(self._parts(taste)))

    def contributions(self, taste: Taste, rows: Rows) -> Scores:
        return self.affinity_parts(taste, rows) * scale_of(self.affinity(taste), taste)

    def other_grounds(self, taste: Taste, row: int) -> str | None:
        if not (taste.profile or self._wants.read(taste.words).wanted):
            return None
        grounds = None, self.profiling.like_request, self.profiling.like_profile
        return grounds[np.argmax([part[row] for part in self._parts(taste)])]

    @property
    def profiling(self) -> ProfilingWording:
        if self.inventory.pack.profiling is None:
            raise InputError(f"'{self.name}' needs a language pack with a [profiling] table.")
        return self.inventory.pack.profiling

    @cached_property
    def _wants(self) -> WantsReader:
        wording, domain = self.inventory.pack.wording, self.inventory.domain
        return WantsReader(self.profiling, wording.things(domain) if wording else domain)

    def _adopt(self, features: Features) -> None:
        self.features, self.space = features, features.space(self.inventory, self.profiling)

    def _parts(self, taste: Taste) -> tuple[Scores, Scores, Scores]:
        affinity = self.affinity(taste)
        scale = scale_of(affinity, taste)
        return (
            scale * affinity if scale else _topped(np.log1p(self.popularity)),
            self.settings.request_weight * self._pull(taste.words, _RULED_OUT),
            _PROFILE_WEIGHT * self._pull(taste.profile, 0),
        )

    def _pull(self, text: str, ruled_out: float) -> Scores:
        """An item that has the very words that were turned down loses `ruled_out`."""
        wants, pull = self._wants.read(text), np.zeros(len(self.inventory))
        if wants.wanted:
            pull += _topped(self.space.match(wants.wanted))
        for phrase in wants.unwanted[-_MOST_UNWANTED:]:
            # Squared, so that a faint likeness does not reorder the items that are fine.
            pull -= _topped(self.space.match(phrase)).clip(0) ** 2
            pull -= ruled_out * self.space.words.holding(phrase)
        return pull


def scale_of(scores: Scores, taste: Taste) -> float:
    """What brings the best score outside the history to 1. It is 0 if none is positive."""
    top = float(np.delete(scores, taste.rows).max(initial=0))
    return 1 / top if top > _NOISE else 0.0


def _topped(scores: Scores) -> Scores:
    top = scores.max()
    return scores / top if top > 0 else np.zeros_like(scores)
