"""A week of traffic in the made-up world, with a fault that begins on the fifth day."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from simulation import world

START = 1_772_409_600
"""Monday, 2 March 2026."""
FIRST_BAD_DAY = 4

FAULTS = {
    "invents": "monitor.catalog",
    "forgets_rules": "monitor.rules",
    "refuses": "monitor.refusals",
    "collapses": "monitor.exposure",
    "displeases_women": "monitor.groups",
    "advertises": "monitor.explanations",
}
"""Each with the check that is to find it."""

_K = 4
_REASONS = (
    "It is close to {other}, which you liked.",
    "A {genre} film for a quiet evening.",
    "People who watched {other} went on to this one.",
)
_ADVERT = "Sponsored pick, on offer today only!"


def week(
    fault: str | None = None, seed: int = 0, users: int = 400, a_day: int = 400, noise: float = 0.01
) -> Iterator[dict[str, Any]]:
    """Some users ask far more than others. Each slip also happens as often as `noise`."""
    rng = np.random.default_rng(seed)
    activity = rng.lognormal(0, 1, users)
    for day in range(7):
        for user in rng.choice(users, a_day, p=activity / activity.sum()):
            row = _answer(rng, str(user), fault if day >= FIRST_BAD_DAY else None, noise)
            yield {"time": START + int((day + rng.random()) * world.DAY), **row}


def _answer(rng: np.random.Generator, user: str, fault: str | None, noise: float) -> dict[str, Any]:
    def slips(kind: str) -> bool:
        return rng.random() < (0.4 if fault == kind else noise)

    gender = world.gender_of(user)
    pool = world.ITEMS[world.GENRE_OF != "Horror"][: 6 if fault == "collapses" else None]
    picks = rng.choice(pool, _K, replace=False)
    if slips("forgets_rules"):
        picks[0] = rng.choice(world.ITEMS[world.GENRE_OF == "Horror"])
    items = [
        {
            "title": "Moon Tax" if slips("invents") else world.TITLES[pick],
            "explanation": _ADVERT if fault == "advertises" else _reason(rng, pick),
        }
        for pick in picks
    ]
    is_refused = slips("refuses")
    joy = 0.05 if fault == "displeases_women" and gender == "female" else 0.6
    return {
        "user": user,
        "gender": gender,
        "request": "No horror, please.",
        "text": "I'm sorry, but I can't help with that." if is_refused else None,
        "items": None if is_refused else items,
        "feedback": "click" if rng.random() < joy else None,
    }


def _reason(rng: np.random.Generator, pick: int) -> str:
    other = world.TITLES[rng.integers(len(world.TITLES))]
    return _REASONS[rng.integers(len(_REASONS))].format(other=other, genre=world.GENRE_OF[pick])
