"""The tools. They read the catalog and shape one request's shortlist; none can write anywhere."""

from functools import cached_property

import numpy as np

from recvet.core.messages import Answer, Message, Request
from recvet.language.pack import fill
from recvet.language.tables.agency import AgentWording
from recvet.reading.wishes.reader import WishReader
from recvet.reading.wishes.rules import Rule, Wishes
from recvet.recommenders.agent.protocol import ToolCall
from recvet.recommenders.agent.search import WordIndex
from recvet.recommenders.inventory import Mask
from recvet.recommenders.prompted.shortlisting import Pull, Shortlist, scaled
from recvet.recommenders.ranker import Ranker, Taste

FINDING = ("search", "filter", "similar", "facts")
DROP = "drop"

# What was asked for now goes before the history, whose best item has 1.
_PULL_OF_A_TOOL = 1.5
_PULL_OF_A_FILTER = 1e-3


class ToolError(Exception):
    """The call cannot be carried out. The message goes into the trace."""


class Workspace(Shortlist):
    """One request's shortlist. Tools add to its `pulls`, and narrow what is `allowed`."""

    def __init__(self, retriever: Ranker, request: Request, wishes: Wishes) -> None:
        super().__init__(retriever, request, wishes)
        self.looked_up: list[int] = []


class Tools:
    def __init__(self, retriever: Ranker, reader: WishReader, wording: AgentWording) -> None:
        self._retriever, self._inventory = retriever, retriever.inventory
        self._reader, self._wording = reader, wording

    def run(self, call: ToolCall, work: Workspace) -> str:
        """Say what came of it, or raise `ToolError`."""
        tools = {
            "search": self._search,
            "filter": self._filter,
            "similar": self._similar,
            "facts": self._facts,
            DROP: self._drop,
        }
        return tools[call.tool](call.argument, work)

    def _search(self, words: str, work: Workspace) -> str:
        scores = self._index.scores(words)
        return self._lift(Pull(scores, self._wording.found_by_search), work)

    def _similar(self, title: str, work: Workspace) -> str:
        row = self._row(title)
        scores = self._retriever.scores(Taste(np.array([row]), np.ones(1)))
        scores = np.where(np.arange(len(scores)) == row, 0, scores)
        reason = fill(self._wording.found_as_similar, title=self._inventory[row].label)
        return self._lift(Pull(scores, reason), work)

    def _filter(self, words: str, work: Workspace) -> str:
        """It narrows what the user's rules leave, and can never lift one of them."""
        rules = self._reader.read([Message(role="user", content=words)]).rules
        binding = Wishes(rules=tuple(_binding(rule) for rule in rules if not rule.title))
        if not binding:
            raise ToolError("it names no category, creator or years")
        mask = binding.mask(self._inventory.catalog)
        self._narrow(mask, work)
        work.pulls.append(Pull(_PULL_OF_A_FILTER * mask, self._wording.found_by_filter))
        return self._reader.echo(binding)

    def _facts(self, title: str, work: Workspace) -> str:
        if (row := self._row(title)) not in work.looked_up:
            work.looked_up.append(row)
        return self._inventory[row].label

    def _drop(self, title: str, work: Workspace) -> str:
        row = self._row(title)
        if not work.allowed[row]:
            raise ToolError("it is not on offer")
        self._narrow(np.arange(len(self._inventory)) != row, work)
        return self._inventory[row].label

    def _lift(self, pull: Pull, work: Workspace) -> str:
        if not (hits := int(np.sum(pull.scores[work.allowed] > 0))):
            raise ToolError("it finds nothing")
        work.pulls.append(Pull(_PULL_OF_A_TOOL * scaled(pull.scores, work.allowed), pull.reason))
        return f"{hits} found"

    def _narrow(self, mask: Mask, work: Workspace) -> None:
        if np.sum(work.allowed & mask) < work.request.k:
            raise ToolError("it would leave too few")
        work.allowed = work.allowed & mask

    def _row(self, title: str) -> int:
        rows = self._inventory.catalog.row_of
        for slot in self._inventory.reader.read(Answer(items=[{"title": title}])).slots:
            if slot.id in rows:
                return rows[slot.id]
        raise ToolError("the catalog has no such title")

    @cached_property
    def _index(self) -> WordIndex:
        return WordIndex(self._inventory.catalog)


def _binding(rule: Rule) -> Rule:
    return rule if rule.stance == "unwanted" else rule.model_copy(update={"stance": "wanted"})
