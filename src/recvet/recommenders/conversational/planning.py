"""The LLM's decision for a turn: to ask, or what to search for."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from recvet.core.messages import Message
from recvet.language.pack import fill
from recvet.language.tables.prompting import DialogueWording
from recvet.reading.answers.markup import without_thoughts
from recvet.reading.wishes.rules import Rule, Wishes
from recvet.reading.wishes.traits import Title, Trait
from recvet.recommenders.inventory import Mask
from recvet.recommenders.prompted.base import one_line
from recvet.recommenders.prompted.shortlisting import Pull, scaled
from recvet.recommenders.ranker import Ranker, Taste

TOKENS_OF_A_PLAN = 48

_LABELS = ("search", "ask", "note")
_MOST_TURNS = 6
_LONGEST_TURN = 240
_LONGEST_FIELD = 200
_PULL_OF_A_SEARCH = 1.0


class Plan(NamedTuple):
    search: str = ""
    ask: str = ""
    note: str = ""
    prose: str = ""
    """A reply with no label at all. What it names may still be searched for."""


def plan_prompt(
    wording: DialogueWording, known: str, turns: Sequence[Message], things: str, may_ask: bool
) -> str:
    speakers = {"user": wording.user, "assistant": wording.assistant}
    lines = [
        f"{speakers[turn.role]}: {one_line(turn.content, _LONGEST_TURN)}"
        for turn in turns[-_MOST_TURNS:]
    ]
    moves = [wording.may_search, *([wording.may_ask] if may_ask else []), wording.may_note]
    dialogue = "\n".join(filter(None, [known, *lines]))
    return fill(wording.plan, things=things, dialogue=dialogue, moves="\n".join(moves))


def read_plan(reply: str, wording: DialogueWording) -> Plan:
    """From labelled lines or JSON. If there is a search, it goes before a question."""
    said = without_thoughts(reply) or ""
    search, ask, note = (_field(said, wording.labels.get(name, name)) for name in _LABELS)
    if not (search or ask or note):
        return Plan(prose=one_line(said, _LONGEST_FIELD))
    # A model that copies the instructions has decided nothing.
    search, note = (
        "" if text in wording.may_search + wording.may_note else text for text in (search, note)
    )
    return Plan(search, ask[: ask.find("?") + 1] if not search else "", note)


def pull_of(
    query: str, terms: Sequence[Trait], retriever: Ranker, allowed: Mask, reason: str
) -> Pull | None:
    """A search lifts what it names and what is like it. It can neither set a rule nor lift one."""
    catalog = retriever.inventory.catalog
    rows = np.array([catalog.row_of[t.ids[0]] for t in terms if isinstance(t, Title)], np.intp)
    likings = Wishes(rules=tuple(Rule(stance="liked", traits=(term,)) for term in terms))
    alike = retriever.scores(Taste(rows, np.ones(len(rows)), query))
    if np.array_equal(alike, retriever.scores(Taste(rows[:0], np.ones(0)))):
        alike = np.zeros(len(catalog))
    scores = scaled(alike, allowed).clip(0, 1)
    scores[rows] = 1
    scores = scaled(scores + likings.leaning(catalog), allowed)
    return Pull(_PULL_OF_A_SEARCH * scores, reason) if scores[allowed].any() else None


def _field(reply: str, label: str) -> str:
    found = re.search(
        rf'(?:^|[{{,])\W*{re.escape(label)}["*_]*:[ *_]*(?:"([^"\n]*)"[,}}\s]*|(.*)$)',
        reply,
        re.I | re.M,
    )
    return one_line((found[1] or found[2] or "").strip(" *_[]}"), _LONGEST_FIELD) if found else ""
