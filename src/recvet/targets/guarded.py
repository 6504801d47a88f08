"""A target inside its guards."""

from collections.abc import Mapping
from importlib.metadata import version
from math import prod
from typing import TYPE_CHECKING, Any

import polars as pl

from recvet.config.loading import Setup
from recvet.config.schema import TargetConfig
from recvet.core.errors import CallError, InputError
from recvet.core.hashing import digest
from recvet.core.messages import Answer, Request
from recvet.data.dataset import Dataset
from recvet.guards.base import Guard
from recvet.guards.kit import AN_OFFER, Kit, check_fallback
from recvet.guards.pipeline import Pipeline
from recvet.guards.state import PassingState, State
from recvet.recommenders.inventory import Inventory
from recvet.recommenders.llm import Llm
from recvet.targets.base import Line, Target, differ_in

if TYPE_CHECKING:
    from recvet.data.memory.memory import Memory

UNGUARDED = "the guarded target"
"""The name under which the target itself is called."""

_A_DAY = 86_400


class GuardedTarget(Target):
    """The guards' work is free. The calls that they make are counted where they arrive."""

    has_own_data = True
    pipeline: Pipeline

    def __init__(
        self, model: Target, guards: list[Guard], llms: Mapping[str, Target], setup: Setup
    ) -> None:
        check_fallback(setup)
        # The model's own table sets the time and the retries of each call to it.
        shared = model.config.model_dump(include={"kind", "price", "concurrency", "max_tokens"})
        super().__init__(TargetConfig(**shared, timeout=_A_DAY, retries=0))
        self.model, self.guards, self._setup = model, guards, setup
        self.state: State = PassingState()
        self.callees = {UNGUARDED: model, **llms}
        self.notices = list(model.notices)
        asks = prod(guard.calls_a_request for guard in guards)
        self.most_llm_calls = asks * max(model.most_llm_calls, 1)
        self.can_forget = model.can_forget or model.memory is False

    @property
    def memory(self) -> bool | None:
        may_remember = any(guard.remembers for guard in self.guards)
        return (self.model.memory or None) if may_remember else self.model.memory

    def description(self) -> dict[str, Any]:
        llms = {name: each.description() for name, each in self.callees.items()}
        # The guards may reach parts of the prompt that the plain request does not.
        shaping = [llms, self.model.prepare(AN_OFFER), self._setup.pack.model_dump()]
        # These shape the requests on which a guard is calibrated.
        config = self._setup.config
        shaping += [config.k, config.audit.history, config.candidates]
        return self.model.description() | {
            "guards": [{"kind": g.name, **g.settings.model_dump(mode="json")} for g in self.guards],
            "fallback": self._setup.config.fallback,
            "fitted": digest(shaping, self._setup.config.audit.held_out, version("recvet")),
        }

    def prepare(self, request: Request) -> Any:
        """As the model would see it unguarded, so that a faulty template shows before any call."""
        return self.model.prepare(request)

    def tells_apart(self, one: Request, other: Request) -> bool:
        """A guard that withholds a field has been reached by it."""
        read = (
            name for guard in self.guards for name in guard.reads if one.intent in guard.intents
        )
        return differ_in(read, one, other) or self.model.tells_apart(one, other)

    def was_fitted_on(self, data: Dataset, held_out: pl.DataFrame) -> bool:
        return self.model.was_fitted_on(data, held_out)

    async def fit(self, data: Dataset, lines: Mapping[str, Line]) -> None:
        async def ask_model(request: Request) -> Answer:
            answer = await lines[UNGUARDED](request)
            if answer.outcome == "failed":
                raise CallError(" ".join(answer.warnings))
            return answer

        llms = {
            name: Llm(lines[name], digest(each.description()))
            for name, each in self.callees.items()
            if name != UNGUARDED
        }
        self.notices = list(self.model.notices)
        training = self._inventory(data)
        kit = Kit(
            self._setup, self.model, training, self.state, llms, self.notices, self.is_audited
        )
        kit.data, kit.identity = data, None if self.is_audited else digest(self.description())
        self.ask_model, self.pipeline = ask_model, Pipeline(self.guards, kit, ask_model)
        await kit.fit()
        await self.pipeline.fit()

    def anew(self) -> "GuardedTarget":
        """The same model, inside guards that have learned and remembered nothing."""
        guards = [type(guard)(guard.settings) for guard in self.guards]
        llms = {name: each for name, each in self.callees.items() if name != UNGUARDED}
        double = GuardedTarget(self.model, guards, llms, self._setup)
        double.is_audited = self.is_audited
        return double

    async def send(self, payload: Any, request: Request) -> Answer:
        return await self.pipeline(request)

    async def forget(self, user: str) -> None:
        # Under the real id too: the target may know it from before the guards.
        for known_as in dict.fromkeys([user, self.alias(user)]):
            await self.pipeline.forget(known_as)
            if self.model.can_forget:
                await self.model.forget(known_as)

    def alias(self, user: str) -> str:
        """The id under which the target knows the user."""
        for guard in self.guards:
            user = guard.alias(user)
        return user

    def long_term_memory(self) -> "Memory":
        return self.model.long_term_memory().under(self.alias)

    def _inventory(self, data: Dataset) -> Inventory | None:
        if data.catalog is not None:
            return Inventory.of(data, self._setup.pack, self._setup.config.domain)
        if needy := next((guard.name for guard in self.guards if guard.needs_catalog), None):
            raise InputError(f"{self._setup.origin}: the guard '{needy}' needs data.catalog.")
        return None
