"""Work on rows, in shards that Ray does again if their node dies."""

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple, TypeVar

import ray
from ray.exceptions import GetTimeoutError, RayError, RayTaskError

from recvet.cluster.joining import LOOK_EVERY_SECONDS, Cluster
from recvet.core.errors import ClusterLostError
from recvet.core.hashing import shard_of

_Row = TypeVar("_Row")
_Done = TypeVar("_Done")

_ROWS_A_SHARD = 1000
_ROUNDS_AHEAD = 2
_RETRIES = 5


class _Round(NamedTuple):
    """`order` gives each row's shard."""

    order: list[int]
    shards: dict[int, Any]


class Shards:
    """Rows go out in rounds, so that few are under way. In a round, a subject has one shard."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster

    def map(
        self,
        work: Callable[[_Row], _Done],
        rows: Iterable[_Row],
        subject_of: Callable[[_Row], str],
    ) -> Iterator[_Done]:
        recipe, workers = ray.put(pickle.dumps(work)), self._cluster.workers()
        rounds: deque[_Round] = deque()
        waiting = iter(rows)
        while batch := list(islice(waiting, workers * _ROWS_A_SHARD)):
            order = [shard_of(subject_of(row), workers) for row in batch]
            shards: dict[int, list[_Row]] = {}
            for shard, row in zip(order, batch, strict=True):
                shards.setdefault(shard, []).append(row)
            rounds.append(
                _Round(order, {n: _task.remote(recipe, own) for n, own in shards.items()})
            )
            if len(rounds) > _ROUNDS_AHEAD:
                yield from self._gathered(rounds.popleft())
        while rounds:
            yield from self._gathered(rounds.popleft())

    def _gathered(self, sent: _Round) -> Iterator[Any]:
        done = {shard: iter(self._awaited(task)) for shard, task in sent.shards.items()}
        return (next(done[shard]) for shard in sent.order)

    def _awaited(self, task: Any) -> Any:
        while True:
            try:
                return ray.get(task, timeout=LOOK_EVERY_SECONDS)
            except GetTimeoutError:
                self._cluster.require_alive()
            except RayTaskError as error:
                raise error.cause from None
            except RayError as error:
                cause = f"a shard was lost {_RETRIES + 1} times ({type(error).__name__})"
                raise ClusterLostError(cause) from None


def _work(recipe: bytes, rows: list[Any]) -> list[Any]:
    return list(map(_made(recipe), rows))


_task = ray.remote(max_retries=_RETRIES)(_work)


@lru_cache(1)
def _made(recipe: bytes) -> Any:
    """Once in each process: indexing a catalog takes longer than a shard."""
    return pickle.loads(recipe)
