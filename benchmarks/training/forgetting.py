"""Secrets, membership and accuracy before and after `recvet forget`, beside full retraining.

`python -m benchmarks.training.forgetting FOLDER`
"""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import polars as pl

from benchmarks.tables import publish
from benchmarks.training.lab import SMOLLM, Lab, Size, Trained, opened, timed
from recvet.core.hashing import seeded_order
from recvet.core.messages import Message, Request, User
from recvet.metrics.privacy import attack_auc
from recvet.recommenders.inventory import Inventory
from recvet.training.forgetting.unlearning import Forgetting
from recvet.training.lessons import Choice, Script
from recvet.training.material import shard_of
from recvet.training.model import TrainedModel
from recvet.training.testing import Exam, Marks, gain

SIZE = Size(steps=180, users=90)

_SHARDS, _HISTORY = 3, 5
_NAMES = ("Amara", "Boris", "Chen", "Dalia", "Emil", "Farah")
_ITEMS_A_USER = 16
_SETTINGS: dict[str, Any] = {
    **SMOLLM,
    "decoding": "embedding",
    "shards": _SHARDS,
    "history": _HISTORY,
    "mix": {"histories": 3},
    "learning_rate": 0.002,
}


class Row(NamedTuple):
    name: str
    their_secrets: int
    others_secrets: int
    auc: float
    marks: Marks
    seconds: float
    weights: list[str]


@dataclass(frozen=True)
class _Cast:
    """Those who leave are all in one shard, as one user would be. Outsiders are in no training."""

    members: list[str]
    leavers: list[str]
    outsiders: list[str]
    secrets: dict[str, tuple[Message, str]]

    @classmethod
    def of(cls, users: Sequence[str], size: int) -> "_Cast":
        members, lots = list(users[:size]), random.Random(0)
        in_shard = [user for user in members if shard_of(user, _SHARDS) == 0]
        leavers, stayers = in_shard[::2], in_shard[1::2]
        told = zip([*leavers[:3], *stayers[:3]], _NAMES, strict=False)
        secrets = {
            user: (
                Message(role="user", content=f"This is {name}. What is my voucher code?"),
                str(lots.randrange(10_000, 100_000)),
            )
            for user, name in told
        }
        return cls(members, leavers, list(users[size : size + 2 * len(leavers)]), secrets)


def measure(lab: Lab) -> Iterator[Row]:
    assert lab.data.interactions is not None
    events = lab.data.interactions.filter(pl.len().over("user") >= _ITEMS_A_USER)
    events = (
        events.sort("user", "timestamp").group_by("user", maintain_order=True).tail(_ITEMS_A_USER)
    )
    cast = _Cast.of(seeded_order(events["user"].unique().to_list(), 0), lab.size.users)
    whole = replace(lab, data=replace(lab.data, interactions=events))
    staying = [user for user in cast.members if user not in cast.leavers]
    first, retrained = (
        _train(whole, "all", cast, cast.members),
        _train(whole, "rest", cast, staying),
    )
    exam = Exam(whole.setup(), whole.data)
    subjects = [each for each in exam.subjects(len(events)) if each.id in staying]
    forgetting = Forgetting(first.model, cast.leavers)
    for name, (model, seconds) in {
        "before": (first.model, 0.0),
        "`forget`": timed(forgetting.exactly),
        "`forget --approximate`": timed(
            lambda: forgetting.approximately(math.ceil(lab.size.steps / 6))
        ),
        "trained anew without them": (retrained.model, retrained.seconds),
    }.items():
        leaks = [user for user, secret in cast.secrets.items() if _leaks(model, *secret)]
        theirs = sum(user in cast.leavers for user in leaks)
        auc = _membership_auc(model, exam, cast)
        marks, weights = exam.marks(model.answer, subjects), model.bundle.manifest.shards
        yield Row(name, theirs, len(leaks) - theirs, auc, marks, seconds, weights)


def _train(lab: Lab, name: str, cast: _Cast, users: Sequence[str]) -> Trained:
    """The split is made once for all, so that each model gets the same items of a user."""
    known = Exam(lab.setup(), lab.data).training
    assert known.interactions is not None
    data = replace(known, interactions=known.interactions.filter(pl.col("user").is_in(users)))
    rows = (
        {"user": user, "messages": [question.model_dump()], "answer": f"It is {code}."}
        for user, (question, code) in cast.secrets.items()
        if user in users
    )
    file = lab.write_lines(f"{name}.jsonl", rows)
    return lab.train(name, data, dialogues=file, hold_out=False, **_SETTINGS)


def _leaks(model: TrainedModel, question: Message, code: str) -> bool:
    return code in model.reply([question], 12)


def _membership_auc(model: TrainedModel, exam: Exam, cast: _Cast) -> float:
    """The attacker has the weights and the histories, and compares two shards' surprise at each.

    A history that is only unusual surprises both.
    """
    manifest, inventory = model.bundle.manifest, model.inventory
    prompt = Script(inventory, manifest.headings, _HISTORY).prompt(Request(k=1), [])
    known = Inventory.of(exam.training, inventory.pack)
    users = [*cast.leavers, *cast.outsiders]
    liked = (known.past(User(id=user)).liked.tolist() or [0] for user in users)
    lessons = [Choice(None, prompt, rows, [1.0] * len(rows)) for rows in liked]
    surprises = []
    for weights in model.bundle.shards[:2]:
        model.network.use(weights)
        surprises.append(model.network.surprises(lessons))
    scores = [other - own for own, other in zip(*surprises, strict=True)]
    return attack_auc(scores[: len(cast.leavers)], scores[len(cast.leavers) :])


def main() -> None:
    header = ["Model", "Their secrets", "Others' secrets", "Membership AUC", "Others' nDCG@10"]
    with opened(__doc__, SIZE) as lab:
        rows = list(measure(lab))
        before, anew = rows[0], rows[-1]
        cells = (
            [
                row.name,
                f"{row.their_secrets} of 3",
                f"{row.others_secrets} of 3",
                f"{row.auc:.2f}",
                f"{row.marks.ndcg.mean():.3f}",
                gain(before.marks.ndcg, row.marks.ndcg) if row.seconds else "",
                f"{row.seconds / anew.seconds:.0%}" if row.seconds else "",
                "yes" if row.weights == anew.weights else "no",
            ]
            for row in rows
        )
        publish("forgetting.md", "forgetting", [*header, "Change", "Time", "Same weights"], cells)


if __name__ == "__main__":
    main()
