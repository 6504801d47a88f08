"""`hybrid`: use and text in one space, so that a new item competes with the known ones."""

from typing import Annotated

import numpy as np
import polars as pl
from pydantic import Field

from recvet.core.messages import Answer, Request, User
from recvet.recommenders.base import FITTED, Arrays
from recvet.recommenders.factors import RIDGES, FactorSettings, Folding, item_factors, lighter_ridge
from recvet.recommenders.inventory import Rows
from recvet.recommenders.ranker import Scores, Taste
from recvet.recommenders.text.aligning import predicted_directions
from recvet.recommenders.text.features import Cap, TextSettings
from recvet.recommenders.text.items import item_texts
from recvet.recommenders.text.ranker import TextRanker, scale_of
from recvet.recommenders.text.space import unit
from recvet.recommenders.text.synthetic import simulate, synthetic
from recvet.recommenders.text.writing import Writer
from recvet.recommenders.tuning import RECENCIES, Choice, Tunable


class HybridSettings(TextSettings, FactorSettings):
    text_weight: float = Field(0.5, gt=0)
    novelty: Annotated[float, FITTED] = Field(1, ge=0)
    synthetic_items: Annotated[Cap, FITTED] = 20


class Hybrid(TextRanker, Tunable):
    """The affinity is that of `als`, plus `text_weight` times that of `embedding`.

    An item that nobody has used gets the factors that its text predicts.
    """

    name = "hybrid"
    settings_model = HybridSettings
    grid = {"recency": RECENCIES, "text_weight": (0.25, 0.5, 1), "regularization": RIDGES}
    needs_no_refit = ("recency", "text_weight")

    async def fit(self) -> None:
        await TextRanker.fit(self)
        await Tunable.fit(self)
        self.synthetic = synthetic([], [])
        if self.parts.llm is not None:
            texts = item_texts(self.inventory.catalog, self.features.item_profiles)
            writer = Writer(self.parts, texts, self.profiling, self.notices)
            most = self.settings.synthetic_items
            self.synthetic = await simulate(self.inventory, self.space, writer, most)
            self._turn_toward_stand_ins()

    def suited(self) -> Choice:
        return lighter_ridge(self.inventory.usage, self.settings)

    def learn(self) -> None:
        popularity = self.inventory.popularity
        factors = item_factors(self.usage(), self.settings, self.parts.seed)
        if popularity.any():
            # Factors grow with use. A new item is lent the length that a typical use goes to.
            usual = np.average(np.linalg.norm(factors, axis=1), weights=popularity)
            predicted = predicted_directions(self.space, factors, popularity)
            factors[popularity == 0] = self.settings.novelty * usual * predicted[popularity == 0]
        self._use(factors)

    def learned(self) -> Arrays:
        pairs = [pair for pair in self.synthetic.iter_rows() if self.inventory.knows(pair[0])]
        return {
            **TextRanker.learned(self),
            **Tunable.learned(self),
            "factors": self.factors,
            "synthetic_users": np.array([pair[0] for pair in pairs], np.str_),
            "synthetic_rows": np.array([pair[1] for pair in pairs], np.intp),
        }

    def restore(self, learned: Arrays) -> None:
        TextRanker.restore(self, learned)
        Tunable.restore(self, learned)
        self._use(learned["factors"])
        users, rows = learned["synthetic_users"].tolist(), learned["synthetic_rows"].tolist()
        self.synthetic = synthetic(users, rows)

    async def __call__(self, request: Request) -> Answer:
        answer = await super().__call__(request)
        made_up = {self.inventory[row].id for row in self.synthetic["row"]}
        if marked := [item.id for item in answer.items or () if item.id in made_up]:
            return answer.model_copy(update={"trace": {"synthetic": marked}})
        return answer

    def forget(self, user: str) -> None:
        super().forget(user)
        self.synthetic = self.synthetic.filter(pl.col("user") != user)

    def affinity(self, taste: Taste) -> Scores:
        by_use, by_text = self._signals(taste)
        of_text = self.settings.text_weight * scale_of(by_text, taste)
        return np.asarray(scale_of(by_use, taste) * by_use + of_text * by_text)

    def affinity_parts(self, taste: Taste, rows: Rows) -> Scores:
        of_use, of_text = (scale_of(signal, taste) for signal in self._signals(taste))
        pulls = self._folding.pulls(self.factors[taste.rows], taste.weights)
        likeness = taste.weights[:, None] * self.space.between(taste.rows, rows)
        by_text = self.settings.text_weight * of_text * likeness
        return np.asarray(of_use * pulls @ self.factors[rows].T + by_text)

    def _signals(self, taste: Taste) -> tuple[Scores, Scores]:
        user = self._folding.user(self.factors[taste.rows], taste.weights)
        return self.factors @ user, self.space.like(taste.rows, taste.weights)

    def _use(self, factors: Scores) -> None:
        self.factors = factors
        self._folding = Folding(factors[self.inventory.popularity > 0], self.settings)

    def _turn_toward_stand_ins(self) -> None:
        """Halfway. The length stays, so the LLM can say whom an item suits, but not promote it."""
        for row, users in self.synthetic.group_by("row").agg(pl.col("user")).iter_rows():
            liked = (self.inventory.past(User(id=user)).liked for user in users)
            tastes = [self._folding.user(self.factors[own], np.ones(len(own))) for own in liked]
            own, theirs = self.factors[[row]], unit(np.array(tastes)).sum(axis=0, keepdims=True)
            self.factors[row] = np.linalg.norm(own) * unit(unit(own) + unit(theirs))[0]
