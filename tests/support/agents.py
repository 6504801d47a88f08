"""An agent on a few films, whose LLM is scripted."""

from functools import cache

import polars as pl
from support.builtin import fitted

from recvet import Dataset
from simulation import world

SIZE = 100


@cache
def films():
    """Every second one is by the same director."""
    catalog, events = world.catalog().head(SIZE), world.interactions()
    directors = [f"Director{row} Smith{row}" if row % 2 else "Vera Holt" for row in range(SIZE)]
    catalog = catalog.with_columns(creator=pl.Series(directors))
    return Dataset.load(catalog, events.filter(events["item"] < SIZE))


class Script:
    """Gives these replies in turn, and nothing after them. It keeps the prompts."""

    def __init__(self, *replies):
        self.replies, self.prompts = list(replies), []

    def __call__(self, prompt):
        self.prompts.append(prompt)
        return self.replies.pop(0) if self.replies else ""


def agent(llm=None, **settings):
    return fitted("agent", films(), llm or Script(), **settings)


def genres(answer):
    return {world.GENRE_OF[int(item.id)] for item in answer.items}
