"""Choosing a ranker's settings on a validation split of its own training data."""

import json
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cache
from typing import Annotated, Any, ClassVar

import numpy as np
import polars as pl

from recvet.core.hashing import seeded_order
from recvet.core.interrupting import interruptible
from recvet.core.messages import Request, User
from recvet.data.split import hold_out
from recvet.metrics.ranking import ndcg
from recvet.recommenders.base import FITTED, Arrays
from recvet.recommenders.inventory import Inventory
from recvet.recommenders.ranker import Ranker, Scores, best
from recvet.recommenders.wary import Wary, WarySettings

Grid = Mapping[str, Sequence[float]]
Choice = dict[str, Any]

K = 10
RECENCIES = (1.0, 0.98, 0.95, 0.9)
_HELD_OUT = 0.2
_FEWEST_USERS, _MOST_USERS = 30, 1000


class Trial:
    """Some users' latest interactions, and an inventory that holds none of anyone's."""

    def __init__(self, whole: Inventory, share: float, seed: int, most_users: int | None) -> None:
        # `hold_out` draws its lots by position, and the audit's interactions are in this order.
        events = hold_out(whole.events.sort("user", "row"), share, seed)
        known = events.filter(~pl.col("held_out")).select(whole.events.columns)
        catalog = whole.catalog.with_popularity(whole.catalog.frame["id"].gather(known["row"]))
        self.inventory = replace(
            whole, catalog=catalog, events=known.sort("user", "timestamp", "row")
        )
        liked = dict(events.filter("held_out", "liked").group_by("user").agg("row").iter_rows())
        users = seeded_order(list(liked), seed)[:most_users]
        self.relevant = {user: set(map(str, liked[user])) for user in users}
        self.pasts = {user: self.inventory.past(User(id=user)) for user in users}

    def ndcgs(self, ranker: Ranker) -> Scores:
        """One for each user, from a ranker that was fitted on `inventory`."""
        request, gains = Request(k=K), []
        for user, past in self.pasts.items():
            scores = ranker.merit(ranker.taste(request, past))
            rows = best(scores, self.inventory.allowed(request, past), K)
            gains.append(ndcg(list(map(str, rows)), self.relevant[user], K))
        return np.array(gains)


def validation_of(training: Inventory, seed: int) -> Trial:
    return Trial(training, _HELD_OUT, seed, _MOST_USERS)


def search(start: Choice, grid: Grid, merit: Callable[[Choice], float]) -> tuple[Choice, float]:
    """One setting at a time, in the grid's order. A value must do better to replace another."""
    merit_of = cache(lambda pairs: merit(dict(pairs)))
    chosen = dict(start)
    for name, values in grid.items():
        options = [chosen | {name: value} for value in (chosen[name], *values)]
        chosen = max(options, key=lambda option: merit_of(tuple(option.items())))
    return chosen, merit_of(tuple(chosen.items()))


class TunableSettings(WarySettings):
    tune: Annotated[bool, FITTED] = False


class Tunable(Wary):
    """With `tune`, the settings in `grid` that the user has left open are searched."""

    grid: ClassVar[Grid]
    needs_no_refit: ClassVar[tuple[str, ...]] = ("recency",)
    chosen: Mapping[str, Any] = {}

    @abstractmethod
    def learn(self) -> None:
        """Learn from the inventory's interactions, with the settings as they are."""

    def suited(self) -> Choice:
        """The defaults that do not suit the inventory, with what does."""
        return {}

    async def fit(self) -> None:
        with interruptible():
            self.notices += self.weigh()
            suited = self.suited()
            self._keep(suited | (self._search(suited) if self.settings.tune else {}))
            self.learn()

    def learned(self) -> Arrays:
        return {**super().learned(), "chosen": np.array(json.dumps(self.chosen))}

    def restore(self, learned: Arrays) -> None:
        super().restore(learned)
        self._keep(json.loads(str(learned["chosen"])))

    def _keep(self, chosen: Choice) -> None:
        given = self.settings.model_fields_set
        self.chosen = chosen
        self.settings = self.settings.model_copy(
            update={name: value for name, value in chosen.items() if name not in given}
        )

    def _search(self, suited: Choice) -> Choice:
        trial = validation_of(self.inventory, self.parts.seed)
        if len(trial.pasts) < _FEWEST_USERS:
            self.notices.append(
                f"Nothing was tuned: that takes {_FEWEST_USERS} users with several interactions, "
                f"and there are {len(trial.pasts)}."
            )
            return {}
        fixed = set(self.settings.model_fields_set)
        if self.inventory.events["timestamp"].is_null().all():
            fixed.add("recency")
        grid = {name: values for name, values in self.grid.items() if name not in fixed}
        fitted: dict[tuple[Any, ...], Tunable] = {}
        unfitted = copy(self)
        unfitted.inventory = trial.inventory
        unfitted.weigh()

        def merit(choice: Choice) -> float:
            key = tuple(value for name, value in choice.items() if name not in self.needs_no_refit)
            rival = fitted.get(key) or copy(unfitted)
            rival.settings = self.settings.model_copy(update=choice)
            if key not in fitted:
                rival.learn()
                # Only the latest is kept, since a fit may be large.
                fitted.clear()
                fitted[key] = rival
            return float(trial.ndcgs(rival).mean())

        start = {name: suited.get(name, getattr(self.settings, name)) for name in grid}
        chosen, score = search(start, grid, merit)
        listed = ", ".join(f"{name} = {value:g}" for name, value in chosen.items())
        self.notices.append(
            f"Tuned on a validation split of {len(trial.pasts):,} users (nDCG@{K} {score:.3f}): "
            f"{listed or 'no setting was left open'}."
        )
        return chosen
