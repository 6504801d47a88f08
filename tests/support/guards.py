"""Guards around a function or a target's table, for tests."""

from collections import Counter

from support.builtin import ids

from recvet import Recommender
from simulation import world


def guarded(model, *guards, data=None, **options):
    """Use it in a `with` block. Each guard is a kind, or a table."""
    options = {"domain": "movies", **options}
    return Recommender.guard(model, data or world.dataset(), guards=guards, **options)


def request(k=5, history=(), words=None, **fields):
    """`history` holds ids of the made-up world."""
    items = [{"id": str(each), "title": world.TITLES[each]} for each in history]
    user = {"history": items, **fields.pop("user", {})}
    messages = [{"role": "user", "content": words}] if words else []
    return {"k": k, "user": user, "messages": messages, **fields}


def changes(answer, guard):
    return [change for change in answer.trace["guards"] if change["guard"] == guard]


def genres(answer):
    return Counter(world.GENRE_OF[int(each)] for each in ids(answer))


class Spy:
    """A model that keeps what it is asked, and always gives the same answer."""

    def __init__(self, answer=None):
        self.answer, self.asked = world.TITLES[100:110] if answer is None else answer, []

    async def __call__(self, request):
        self.asked.append(request)
        return self.answer
