"""What the guards of one recommender share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from typing import Any

from recvet.config.loading import Setup
from recvet.core.errors import InputError
from recvet.core.messages import Candidate, HistoryItem, Message, Request, User
from recvet.data.candidates import as_candidate
from recvet.data.dataset import Dataset
from recvet.guards.state import PassingState, State
from recvet.reading.answers.reader import Reader
from recvet.reading.answers.reasons import ReasonReader
from recvet.recommenders.base import Parts
from recvet.recommenders.inventory import Inventory
from recvet.recommenders.llm import Llm
from recvet.recommenders.ranker import Ranker
from recvet.recommenders.registry import builtin_named, settings_of
from recvet.recommenders.retrieving import require_ranker
from recvet.targets.base import Target

A_REQUEST = Request(
    k=1,
    user=User(id="1", history=[HistoryItem(id="0", title="A", rating=5)]),
    messages=[Message(role="user", content="B")],
)
"""To try a template on. A team's own may count on a last message, or on a history."""
AN_OFFER = A_REQUEST.model_copy(
    update={"candidates": [Candidate(id="1", title="C", categories=["D"], description="E")]}
)

_REMEMBERED_CANDIDATES = 20_000
_BY_USE: Mapping[str, Any] = {"name": "itemknn"}
_BY_WORDS: Mapping[str, Any] = {"name": "embedding", "embeddings": False}


@dataclass(eq=False)
class Kit:
    """`model` is the guarded target: to be asked what it is, but never to be called."""

    setup: Setup
    model: Target
    training: Inventory | None
    state: State = field(default_factory=PassingState)
    llms: Mapping[str, Llm] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    is_audited: bool = False
    data: Dataset = field(default_factory=Dataset)
    """What `training` was made from."""
    identity: str | None = None
    """What tells this recommender from another. Without one, nothing fitted is kept on disk."""
    retriever: Ranker = field(init=False)

    @property
    def inventory(self) -> Inventory:
        assert self.training is not None
        return self.training

    @cached_property
    def reader(self) -> Reader:
        if self.training is not None:
            return self.training.reader
        return Reader(None, self.setup.pack, self.setup.config.domain)

    @cached_property
    def reasons(self) -> ReasonReader:
        return ReasonReader(self.setup.pack.titles)

    @cached_property
    def candidate(self) -> Callable[[int], Candidate]:
        """The item of that row, with its facts."""
        return lru_cache(_REMEMBERED_CANDIDATES)(partial(as_candidate, self.inventory.catalog))

    @cached_property
    def model_reads_candidates(self) -> bool:
        return self.model.tells_apart(AN_OFFER, A_REQUEST)

    async def fit(self) -> None:
        if self.training is None:
            return
        usual = _BY_USE if self.inventory.popularity.any() else _BY_WORDS
        table = self.setup.config.fallback or usual
        settings = settings_of(table, f"{self.setup.origin}: fallback", self.setup.folder)
        parts = Parts(self.inventory, seed=self.setup.config.seed)
        retriever = builtin_named(table["name"])(settings, parts)
        assert isinstance(retriever, Ranker)
        await retriever.fit()
        self.retriever = retriever
        self.notices += retriever.notices

    def for_rehearsal(self, data: Dataset) -> "Kit":
        training = Inventory.of(data, self.setup.pack, self.setup.config.domain)
        return replace(self, training=training, data=data, state=PassingState(), notices=[])


def check_fallback(setup: Setup) -> None:
    if table := setup.config.fallback:
        try:
            require_ranker(table)
        except ValueError as error:
            raise InputError(f"{setup.origin}: [fallback] is wrong: {error}.") from None
        settings_of(table, f"{setup.origin}: fallback", setup.folder)
