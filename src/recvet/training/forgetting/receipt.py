"""The record of a deletion. It names the users, and holds nothing of their data."""

from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel

Method = Literal["exact", "approximate"]


class Traces(BaseModel):
    """What a model shows of the users. A surprise is −log p of an item or a token.

    `recited` counts the replies from their examples that it gives word for word.
    """

    surprise: float | None
    surprise_of_others: float | None
    recited: int
    replies_tried: int
    ndcg_of_others: float | None


class Unlearning(BaseModel):
    """`weights` holds each shard's digest, as in the model's own model.json."""

    folder: str
    method: Method
    interactions: int
    examples: int
    shards_changed: list[int]
    weights_before: list[str]
    weights_after: list[str]
    seconds: float
    before: Traces
    after: Traces
    others_tested: int
    change_in_ndcg: tuple[float, float, float] | None
    """The mean, and its 95% interval."""


class Receipt(BaseModel):
    """`undone` has what is known to stay, and the ids that were found nowhere."""

    format: int = 1
    created: str
    users: list[str]
    model: Unlearning | None
    memory: str
    undone: list[str]
    limits: list[str]

    def lines(self) -> Iterator[str]:
        if model := self.model:
            yield (
                f"Removed {model.interactions:,} interaction(s) and {model.examples:,} example(s). "
                f"Changed {len(model.shards_changed)} of {len(model.weights_after)} shard(s) in "
                f"{model.seconds:.0f} s ({model.method})."
            )
            for name, words in _FIGURES.items():
                old, new = getattr(model.before, name), getattr(model.after, name)
                if old is not None and new is not None:
                    yield f"  {words}: {old:.3f} before, {new:.3f} after"
            if tried := model.before.replies_tried:
                old, new = model.before.recited, model.after.recited
                yield f"  of {tried} replies to them, it recites: {old} before, {new} after"
        yield self.memory
        yield from (f"Note: {limit}" for limit in self.limits)
        yield from (f"Not done: {each}" for each in self.undone)


_FIGURES = {
    "surprise": "surprise at their data",
    "surprise_of_others": "surprise at others' data",
    "ndcg_of_others": "nDCG of others",
}
