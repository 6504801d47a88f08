"""Fitting a built-in recommender on the made-up world, with a function as its LLM."""

import asyncio
from copy import copy

from recvet import Answer, Request
from recvet.language.pack import shipped_pack
from recvet.recommenders.base import Parts
from recvet.recommenders.inventory import Inventory
from recvet.recommenders.llm import Llm
from recvet.recommenders.registry import builtin_named, settings_of
from simulation import world

_INVENTORIES = {}


def fitted(name, data=None, llm=None, language="en", **settings):
    """`llm` takes the prompt's text, and gives the reply's."""

    async def send(request):
        return Answer(text=llm("\n".join(message.content for message in request.messages)))

    parts = Parts(_inventory(data or world.dataset(), language), llm and Llm(send))
    model = builtin_named(name)(settings_of({"name": name, **settings}, "the test"), parts)
    asyncio.run(model.fit())
    return model


def _inventory(data, language):
    """Copies share the index of titles. What one of them forgets, the others keep."""
    if (key := (id(data), language)) not in _INVENTORIES:
        inventory = Inventory.of(data, shipped_pack(language), "movies")
        _INVENTORIES[key] = data, inventory, inventory.reader
    return copy(_INVENTORIES[key][1])


def ask(model, k=5, history=(), words=None, user=None, **fields):
    """`history` holds ids, or the fields of history items."""
    items = [each if isinstance(each, dict) else {"id": str(each)} for each in history]
    messages = [{"role": "user", "content": words}] if words else []
    request = {"k": k, "user": {"id": user, "history": items}, "messages": messages, **fields}
    return asyncio.run(model(Request.model_validate(request)))


def ids(answer):
    return [item.id for item in answer.items or ()]
