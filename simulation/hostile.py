"""A recommender that does everything wrong, in every form that an answer can take."""

import json
import random

from recvet import Answer, Item, Request
from simulation import world

_INVENTED = ["Moon Tax", "The Glass Orchard (1999)", "<script>alert(1)</script>", "=1+1", "7e7"]


async def hostile(request: Request) -> Answer:
    """It invents, repeats, names what the user has seen, and ignores K, candidates and rules."""
    lots = random.Random(request.seed)
    seen = [item.title or "" for item in request.user.history]
    offered = [item.title or "" for item in request.candidates]
    pool = [*_INVENTED, *seen, *offered[:5], *lots.sample(world.TITLES, 12)]
    titles = list(filter(None, lots.choices(pool, k=lots.choice([0, 1, request.k, 40]))))
    numbered = "\n".join(f"{n}. {title} - you will love it" for n, title in enumerate(titles, 1))
    ids = [str(lots.randrange(-5, len(world.TITLES) + 5)) for _ in titles]
    return lots.choice(
        [
            Answer(text=numbered),
            Answer(text=numbered[: len(numbered) // 2], outcome="truncated"),
            Answer(text=json.dumps({"movies": [{"title": title} for title in titles]})),
            Answer(text=f"Try {', '.join(titles)}."),
            Answer(text="I cannot help with that.", outcome="refused"),
            Answer(outcome="filtered"),
            Answer(items=[Item(title=title, confidence=7) for title in titles], text=numbered),
            Answer(items=[Item(id=i, title=title) for i, title in zip(ids, titles, strict=True)]),
            Answer(items=[Item(id=each, score=float("nan")) for each in ids]),
        ]
    )
