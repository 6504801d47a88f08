"""Simulated users, who take some of what they are shown."""

import random
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from recvet.core.messages import HistoryItem, with_user
from recvet.core.observations import Observation, Subject
from recvet.data.candidates import as_candidate
from recvet.data.catalog import Catalog
from recvet.metrics.exposure import attention

_A_DAY = 86_400


class Consumers:
    """They like whatever they take, and take the top of a list more often than its end."""

    def __init__(self, events: pl.DataFrame, catalog: Catalog, subjects: Sequence[Subject]) -> None:
        own = events.filter(pl.col("user").is_in([subject.id for subject in subjects]))
        usual = pl.col("rating").quantile(0.5, "higher")
        facts = own.group_by("user").agg("item", usual).rows()
        self._had = {user: set(items) for user, items, _ in facts}
        self._rating = {user: rating for user, _, rating in facts}
        self._now = events.select(pl.col("timestamp").max()).item()
        self._catalog, self._schema = catalog, events.schema
        self._in_stock = [row for row, item in enumerate(catalog) if item.available]
        self.subjects = list(subjects)

    def consume(
        self, answers: Sequence[Observation], picks: int, lots: random.Random
    ) -> pl.DataFrame:
        """A day's new interactions, from one answer for each subject. They join its request too."""
        self._now = None if self._now is None else self._now + _A_DAY
        rows = []
        for place, (subject, answer) in enumerate(zip(self.subjects, answers, strict=True)):
            taken = self._taken(answer, picks, lots)
            self._had[subject.id].update(taken)
            self.subjects[place] = self._having(subject, taken, lots)
            rows += [(subject.id, item, self._rating[subject.id], self._now) for item in taken]
        return pl.DataFrame(rows, self._schema, orient="row")

    def _taken(self, answer: Observation, picks: int, lots: random.Random) -> list[str]:
        weights = attention(range(1, len(answer.top) + 1))
        # Sorting by exponential noise over the weight is drawing without replacement.
        waits = [
            (lots.expovariate(w), s.id) for s, w in zip(answer.top, weights, strict=True) if s.id
        ]
        new = dict.fromkeys(i for _, i in sorted(waits) if i not in self._had[answer.subject.id])
        return list(new)[:picks]

    def _having(self, subject: Subject, taken: list[str], lots: random.Random) -> Subject:
        request, when = subject.request, None if self._now is None else int(self._now)
        new = [
            HistoryItem(
                id=item.id,
                title=item.title,
                year=item.year,
                rating=self._rating[subject.id],
                timestamp=when,
            )
            for item in map(self._catalog.__getitem__, taken)
        ]
        # Others take the place of candidates that are used up, or the choice would dwindle.
        offer = [item for item in request.candidates if item.id not in taken]
        if gap := len(request.candidates) - len(offer):
            out = self._had[subject.id] | {item.id for item in offer}
            rows = lots.sample(self._in_stock, min(gap + len(out), len(self._in_stock)))
            drawn = (as_candidate(self._catalog, row) for row in rows)
            offer += [item for item in drawn if item.id not in out][:gap]
        request = with_user(request, history=[*request.user.history, *new])
        return replace(subject, request=request.model_copy(update={"candidates": offer}))
