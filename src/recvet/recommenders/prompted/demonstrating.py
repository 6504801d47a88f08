"""Solved examples of the ranking task, taken from what users really went on to like."""

import numpy as np

from recvet.core.hashing import derive_seed
from recvet.core.messages import Message, User
from recvet.language.pack import fill
from recvet.recommenders.choosing import listing, prompting
from recvet.recommenders.inventory import Inventory, Rows
from recvet.recommenders.prompted.shortlisting import Shortlist
from recvet.recommenders.ranker import best

_GIVEN = 3
_ANSWERS = 2
_DISTRACTORS = 3
_POPULAR = 100
_MOST_NEIGHBOURS = 20


def demonstrations(inventory: Inventory, case: Shortlist, count: int, seed: int) -> list[Message]:
    """A question and its answer for each: from the user's own history, and then from others'."""
    stretches = _stretches(case.past.liked)[:count]
    if len(stretches) < count:
        stretches += _of_similar_users(inventory, case, count - len(stretches))
    rng = np.random.default_rng(derive_seed(seed, case.request.seed))
    turns = []
    for stretch in reversed(stretches):
        unused = np.ones(len(inventory), np.bool_)
        unused[stretch] = unused[case.past.rows] = False
        popular = best(inventory.popularity, unused, _POPULAR)
        turns += _turns(inventory, stretch, rng.permutation(popular)[:_DISTRACTORS], rng)
    return turns


def _stretches(liked: Rows) -> list[Rows]:
    """Runs of a history that are long enough for one example, the latest first."""
    size = _GIVEN + _ANSWERS
    return [liked[max(end - size, 0) : end] for end in range(len(liked), _ANSWERS, -size)]


def _of_similar_users(inventory: Inventory, case: Shortlist, count: int) -> list[Rows]:
    """Only a few titles are taken from each, and nothing that says whose they are."""
    users = inventory.events["user"].unique(maintain_order=True)
    if users.is_empty():
        return []
    own = np.zeros(len(inventory), np.float32)
    own[case.past.liked] = 1
    likeness = inventory.usage @ own / np.sqrt(inventory.usage.sum(axis=1))
    found = []
    for user in users.gather(best(likeness, likeness > 0, _MOST_NEIGHBOURS)):
        if user != case.request.user.id:
            found += _stretches(inventory.past(User(id=user)).liked)[:1]
        if len(found) == count:
            break
    return found


def _turns(
    inventory: Inventory, stretch: Rows, distractors: Rows, rng: np.random.Generator
) -> list[Message]:
    prompts = prompting(inventory)
    given, answers = stretch[:-_ANSWERS], stretch[-_ANSWERS:]
    offered = rng.permutation(np.concatenate([answers, distractors]))
    question = fill(
        prompts.choose,
        candidates=listing([inventory.describe(int(row)) for row in offered]),
        brief=fill(prompts.liked, text="; ".join(inventory[row].label for row in given)),
        k=_ANSWERS,
    )
    answer = "\n".join(f"{rank}. {inventory[row].label}" for rank, row in enumerate(answers, 1))
    return [Message(role="user", content=question), Message(role="assistant", content=answer)]
