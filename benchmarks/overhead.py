"""The time that guards add to a request: `python -m benchmarks.overhead FOLDER`.

FOLDER is as in benchmarks/datasets.py. The model answers at once, so all the time is the guards'.
"""

import asyncio
import gc
import random
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.datasets import movielens
from benchmarks.tables import PAGE, publish
from recvet import Answer, Dataset, Request
from recvet.cli.chat.dialogue import user_in
from recvet.core.messages import Message
from recvet.runs.live import connect
from recvet.targets.choosing import chosen_target, setup_with
from recvet.targets.guarded import GuardedTarget

K, WARM_UP, TIMED = 10, 300, 2000

_GROUND = {"kind": "ground", "offer": 20, "description": 200}
_SEVEN = [_GROUND, "constraints", "blind", "redact", "verify", "exposure", "sanitize"]
_NINE = [*_SEVEN, {"kind": "shuffle", "rounds": 1}, {"kind": "confidence", "users": 60}]
STACKS: dict[str, tuple[list[Any], bool]] = {
    "`ground`": ([_GROUND], False),
    "the seven that call no model": (_SEVEN, False),
    "those, with `shuffle` (one round) and `confidence`": (_NINE, False),
    "the seven, with ten reasons to read and verify": (_SEVEN, True),
}
_WORDS = (
    "What should I watch tonight?",
    "Something for a rainy Sunday, and no {genre} please.",
    "I am a {age}-year-old woman. Nothing before {year}.",
    "At most two {genre} films, from after {year}.",
)


async def picker(request: Request) -> Answer:
    """As text, with one invented title: as a chat model's, it must be read and linked."""
    lots = random.Random(request.seed)
    titles = [
        item.title for item in lots.sample(request.candidates, min(K - 1, len(request.candidates)))
    ]
    titles.append(f"The {lots.choice(['Glass', 'Salt', 'Moon'])} Orchard {lots.randrange(999)}")
    had = [item.title for item in request.user.history] or [""]
    reasons = (f" - a drama, since you liked {lots.choice(had)}" * request.explain for _ in titles)
    lines = (
        f"{n}. {title}{why}" for n, (title, why) in enumerate(zip(titles, reasons, strict=True), 1)
    )
    return Answer(text="\n".join(lines))


def requests(data: Dataset, *, explain: bool) -> Iterator[Request]:
    """Real users, with their last ten items in the request and all the others in store."""
    assert data.interactions is not None
    assert data.catalog is not None
    lots, genres = random.Random(0), list(data.catalog.category_sizes)[:15]
    users = [user_in(data, user, 10) for user in data.interactions["user"].unique().sort()]
    for seed in range(WARM_UP + TIMED):
        blanks = {"age": lots.randint(18, 80), "year": lots.randint(1960, 2005)}
        words = lots.choice(_WORDS).format(genre=lots.choice(genres).lower(), **blanks)
        said = [Message(role="user", content=words)]
        yield Request(k=K, user=lots.choice(users), messages=said, explain=explain, seed=seed)


async def milliseconds(data: Dataset, guards: list[Any], *, explain: bool) -> list[float]:
    setup = setup_with(picker, None, {"guards": guards, "domain": "movies", "k": K})
    target, took = chosen_target(picker, setup), []
    assert isinstance(target, GuardedTarget)
    async with connect(target, data):
        asked = list(requests(data, explain=explain))
        # As `recvet serve` does, so that no request waits for a sweep of the catalog's objects.
        gc.freeze()
        for request in asked:
            started = time.perf_counter()
            await target.pipeline(request, model=picker)
            took.append(1000 * (time.perf_counter() - started))
    return took[WARM_UP:]


def rows(data: Dataset) -> Iterator[list[str]]:
    medians = []
    for name, (guards, explain) in STACKS.items():
        took = asyncio.run(milliseconds(data, guards, explain=explain))
        median, slowest = np.quantile(took, [0.5, 0.99])
        medians.append(median)
        yield [name, f"{median:.1f} ms", f"{median / medians[0]:.1f}", f"{slowest:.1f} ms"]


if __name__ == "__main__":
    header = ["Guards", "Median", "Against `ground`", "99th percentile"]
    publish(PAGE, "overhead", header, rows(movielens(Path(sys.argv[1]))))
