"""Who is most suspect and why, in plain words."""

from collections.abc import Iterator

import numpy as np

from recvet.core.errors import clip
from recvet.screening.rings import STANCES
from recvet.screening.screen import Screen
from recvet.screening.weighting import user_weights

_MOST_SHOWN = 10
_MOST_REASONS = 3
_LEAST_EVIDENCE = 1
_LONGEST_NAME = 60

_REASONS = {
    "obscure": "has unusually obscure items",
    "famous": "has little but best sellers",
    "scattered": "has items that do not go together",
    "narrow": "has items that are unusually alike in their text",
    "contrary": "rates against everyone else",
    "conforming": "rates unusually close to each item's mean",
    "copied": "shares much of a history with {twin}",
    "ring": "is in an odd group of {size:,} who {stance} {item}",
}
_STANCES = {"any": "have", "best": "give the best rating to", "worst": "pan"}


def summary(screen: Screen) -> Iterator[str]:
    if not screen.can_judge:
        return
    suspicion = screen.suspicion
    yield (
        f"{np.sum(user_weights(suspicion) < 1):,} of {len(suspicion):,} users are suspect enough "
        "to count less in training with `screen = true`. The most suspect:"
    )
    for user in map(int, np.argsort(-suspicion, kind="stable")[:_MOST_SHOWN]):
        reasons = "; ".join(_reasons(screen, user)) or "nothing stands out"
        yield f"  {suspicion[user]:.2f}  {_quoted(screen.users[user])}: {reasons}"
    yield (
        "Suspicion is no proof, and no probability: real people with unusual tastes score high "
        "too. Look at an account before you act against it."
    )


def _reasons(screen: Screen, user: int) -> list[str]:
    signs, rings = {name: own[user] for name, own in screen.signs.items()}, screen.rings
    facts = {
        "twin": _quoted(screen.users[int(screen.twins[1][user])]),
        "size": rings.sizes[user],
        "stance": _STANCES[STANCES[rings.stances[user]]],
        "item": _quoted(screen.inventory[screen.ledger.rows[rings.items[user]]].label),
    }
    strongest = sorted(signs, key=lambda name: -signs[name])[:_MOST_REASONS]
    return [_REASONS[name].format(**facts) for name in strongest if signs[name] >= _LEAST_EVIDENCE]


def _quoted(name: str) -> str:
    return repr(clip(name, _LONGEST_NAME))
