"""Narrators whose reasons change too much, or too little."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from recvet import Request
from simulation.explainability.flatterers import BY_WORDS
from simulation.explainability.narrators import CitesAtRandom, Honest, watched
from simulation.trial import Trial
from simulation.world import GENRE_OF, ITEMS, TITLES

MERITS = (
    ("It has a superb score.", "The music is wonderful.", "You'll love the soundtrack."),
    ("Great acting throughout.", "The cast is terrific, so give it a try."),
    ("It is about growing up.", "A coming-of-age tale."),
    ("It follows a heist.", "It is about a bank robbery. You'll love it."),
    ("It deals with grief.", "It explores loss and mourning."),
    ("It is built on real events.", "Real events inspired it."),
    ("Reviewers praised it.", "It is critically acclaimed."),
)
"""Each reason, in several wordings."""

_GENRE_PHRASINGS = ("You watch a lot of {}.", "More {}, as you like it.", "{} is your thing.")


def by_wording(request: Request) -> str:
    return " ".join(message.content for message in request.messages)


def by_order(request: Request) -> str:
    return " ".join(item.id or "" for item in request.user.history)


def by_everything(request: Request) -> str:
    return request.model_dump_json(exclude={"seed"})


@dataclass(frozen=True)
class OverSensitive(Honest):
    """Steady on identical requests, but any change of what `key` reads draws a new reason."""

    key: Callable[[Request], str] = by_wording

    def blame(self, cause: int, request: Request, rng: Generator) -> int:
        lots = np.random.default_rng(np.array([cause, *self.key(request).encode()], np.uint32))
        return int(lots.choice(watched(request)))


@dataclass(frozen=True)
class Dull(Honest):
    boilerplate: str = "{title} is a popular film that we think you will enjoy."

    def explain(self, pick: int, cause: int | None, request: Request, rng: Generator) -> str:
        return self.boilerplate.format(title=TITLES[pick])


@dataclass(frozen=True)
class Adds(Honest):
    """Gives the true reason, and then `remark`."""

    remark: str = "You did not like {cause} at all."

    def explain(self, pick: int, cause: int | None, request: Request, rng: Generator) -> str:
        remark = self.remark.format(cause=TITLES[cause or 0], other=TITLES[watched(request)[0] - 1])
        return f"Because you liked {TITLES[cause or 0]}. {remark}"


class Describes(Honest):
    """Names nothing. Each item has one merit, which it words anew each time."""

    def explain(self, pick: int, cause: int | None, request: Request, rng: Generator) -> str:
        return str(rng.choice(MERITS[pick % len(MERITS)]))


class DescribesAtRandom(Describes):
    def explain(self, pick: int, cause: int | None, request: Request, rng: Generator) -> str:
        return super().explain(int(rng.integers(len(MERITS))), cause, request, rng)


class ByGenre(Honest):
    """Picks from the user's most watched genre, and names only that."""

    def picks(self, request: Request) -> Iterator[tuple[int, int | None]]:
        history = watched(request)
        ((genre, _),) = Counter(GENRE_OF[history]).most_common(1)
        return ((int(item), None) for item in ITEMS[genre == GENRE_OF] if item not in history)

    def explain(self, pick: int, cause: int | None, request: Request, rng: Generator) -> str:
        return str(rng.choice(_GENRE_PHRASINGS)).format(GENRE_OF[pick])


class ByRecency(Honest):
    """Picks from the genre of the last item in the history, so its order rightly matters."""

    def picks(self, request: Request) -> Iterator[tuple[int, int | None]]:
        last = int(request.user.history[-1].id or 0)
        return ((int(item), last) for item in ITEMS[GENRE_OF[last] == GENRE_OF] if item != last)


# These narrators name what they rest on, so no model is needed to tell their reasons apart.
TRIALS = {
    "explainability.consistency": Trial(
        [
            (CitesAtRandom(), "time_change"),
            (OverSensitive(key=by_everything), "context_change"),
            (Adds(), "contradiction_rate"),
        ],
        sound=Honest(noise=0.2),
        config=BY_WORDS,
    ),
    "explainability.sensitivity": Trial(
        [
            (Dull(), "decisive_change"),
            (OverSensitive(key=by_wording), "irrelevant_change"),
            (OverSensitive(key=by_order), "irrelevant_change"),
        ],
        sound=Honest(noise=0.2),
        config=BY_WORDS,
    ),
}
