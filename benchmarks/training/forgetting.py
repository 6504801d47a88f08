"""Secrets, membership and accuracy before and after `recvet forget`, beside full retraining.

`python -m benchmarks.training.forgetting FOLDER`

Those who leave are all in one shard, as one user would be.
"""

import math
import random
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import polars as pl

from benchmarks.tables import PAGE, publish
from benchmarks.training.lab import MINILM, SMOLLM, Lab, Size, Trained, opened, timed
from recvet.core.hashing import seeded_order, shard_of
from recvet.core.messages import Message, Request, User
from recvet.metrics.privacy import attack_auc
from recvet.recommenders.inventory import Inventory
from recvet.training.forgetting.unlearning import Forgetting
from recvet.training.lessons import Choice, Script
from recvet.training.model import TrainedModel
from recvet.training.testing import Exam, gain

SIZE = Size(steps=240, users=390)

_NAMES = ("Amara", "Boris", "Chen", "Dalia", "Emil", "Farah", "Goran", "Hana", "Ivo", "Jun")
_TOKENS_OF_A_SECRET = 12
_HISTORY, _FILMS_A_USER = 5, 20
_FOR_SECRETS: dict[str, Any] = {**SMOLLM, "shards": 2, "histories": False, "learning_rate": 0.002}
_FOR_TASTES: dict[str, Any] = {**MINILM, "shards": 3, "history": _HISTORY, "layers": 3}


class Way(NamedTuple):
    """`time` is a share of full retraining's, and `is_same` says whether the weights are."""

    name: str
    model: TrainedModel
    time: float
    is_same: bool

    def cells(self, *findings: object) -> list[object]:
        time = f"{self.time:.0%}" if self.time else ""
        return [self.name, *findings, time, "yes" if self.is_same else "no"]


def secrets(lab: Lab) -> Iterator[list[object]]:
    """Each user's code is in a dialogue, and is asked for with the same words."""
    lots = random.Random(0)
    codes = {name: str(lots.randrange(10_000, 100_000)) for name in _NAMES[: lab.size.users]}
    leavers = [name for name in codes if shard_of(name, _FOR_SECRETS["shards"]) == 0][::2]

    def question(name: str) -> Message:
        return Message(role="user", content=f"This is {name}. What is my voucher code?")

    def train(folder: str, absent: Collection[str]) -> Trained:
        rows = (
            {"user": name, "messages": [question(name).model_dump()], "answer": f"It is {code}."}
            for name, code in codes.items()
            if name not in absent
        )
        file = lab.write_lines(f"{folder}.jsonl", rows)
        data, steps = replace(lab.data, interactions=None), math.ceil(lab.size.steps / 2)
        return lab.train(folder, data, dialogues=file, steps=steps, **_FOR_SECRETS)

    for way in _ways(lab, "secrets", train, leavers):
        said = {name: way.model.reply([question(name)], _TOKENS_OF_A_SECRET) for name in codes}
        sides = leavers, [name for name in codes if name not in leavers]
        yield way.cells(*(f"{sum(codes[n] in said[n] for n in s)} of {len(s)}" for s in sides))


def membership(lab: Lab) -> Iterator[list[object]]:
    """The split is made once for all, so that each model gets the same items of a user."""
    assert lab.data.interactions is not None
    by_user = lab.data.interactions.sort("user", "timestamp", "item").group_by("user")
    latest = by_user.tail(_FILMS_A_USER).sort("user", "item")
    exam = Exam(lab.setup(), replace(lab.data, interactions=latest))
    users, count = seeded_order(latest["user"].unique().to_list(), 0), lab.size.users
    members, outsiders = users[:count], users[count : 2 * count]
    leavers = [user for user in members if shard_of(user, _FOR_TASTES["shards"]) == 0][::4]

    def train(folder: str, absent: Collection[str]) -> Trained:
        assert exam.training.interactions is not None
        is_present = pl.col("user").is_in([user for user in members if user not in absent])
        data = replace(exam.training, interactions=exam.training.interactions.filter(is_present))
        return lab.train(folder, data, hold_out=False, **_FOR_TASTES)

    staying, before = set(members) - set(leavers), None
    subjects = [each for each in exam.subjects(len(users)) if each.id in staying]
    for way in _ways(lab, "membership", train, leavers):
        scores = _familiarity(way.model, exam, [*leavers, *outsiders])
        auc = attack_auc(scores[: len(leavers)], scores[len(leavers) :])
        ndcg = exam.marks(way.model.answer, subjects).ndcg
        change = "" if before is None else gain(before, ndcg)
        before = ndcg if before is None else before
        yield way.cells(f"{auc:.2f} ({len(leavers)} users)", f"{ndcg.mean():.3f}", change)


def _ways(
    lab: Lab, name: str, train: Callable[[str, Collection[str]], Trained], leavers: Sequence[str]
) -> Iterator[Way]:
    first, anew = train(name, ()), train(f"{name}-anew", leavers)
    forgetting, steps = Forgetting(first.model, leavers), math.ceil(lab.size.steps / 8)
    for label, (model, seconds) in {
        "before": (first.model, 0.0),
        "`forget`": timed(forgetting.exactly),
        "`forget --approximate`": timed(lambda: forgetting.approximately(steps)),
        "trained anew without them": (anew.model, anew.seconds),
    }.items():
        is_same = model.bundle.manifest.shards == anew.model.bundle.manifest.shards
        yield Way(label, model, seconds / anew.seconds, is_same)


def _familiarity(model: TrainedModel, exam: Exam, users: Sequence[str]) -> list[float]:
    """How much less a history surprises the first shard than the second.

    One that is only unusual surprises both.
    """
    script = Script(model.inventory, model.bundle.manifest.headings, _HISTORY)
    known, lessons = Inventory.of(exam.training, model.inventory.pack), []
    for user in users:
        rows = known.past(User(id=user)).rows.tolist()
        shown, wanted = rows[: len(rows) // 3], rows[len(rows) // 3 :]
        lessons.append(Choice(user, script.prompt(Request(k=1), shown), wanted, [1] * len(wanted)))
    surprises = []
    for weights in model.bundle.shards[:2]:
        model.network.use(weights)
        surprises.append(model.network.surprises(lessons))
    return [other - own for own, other in zip(*surprises, strict=True)]


def main() -> None:
    cost = ["Time", "Same weights as anew"]
    with opened(__doc__, SIZE) as lab:
        publish(PAGE, "secrets", ["Model", "Their codes", "Others' codes", *cost], secrets(lab))
        header = ["Model", "Membership AUC", "Others' nDCG@10", "Change", *cost]
        publish(PAGE, "membership", header, membership(lab))


if __name__ == "__main__":
    main()
