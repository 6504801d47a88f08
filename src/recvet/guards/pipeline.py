"""Guards around a model, as one recommender."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from recvet.core.messages import Answer, Request
from recvet.guards.base import Guard, Inner
from recvet.guards.case import Case
from recvet.guards.kit import Kit
from recvet.recommenders.inventory import Inventory
from recvet.wishes.rules import Wishes

_NO_WISHES = Wishes()


class Pipeline:
    """`guards` go from the outermost in."""

    def __init__(self, guards: Sequence[Guard], kit: Kit, model: Inner) -> None:
        self.guards, self.kit, self._model = guards, kit, model

    async def fit(self) -> None:
        """The kit must be fitted."""
        for depth, guard in reversed(list(enumerate(self.guards, 1))):
            guard.kit = self.kit
            await guard.fit(partial(self._rehearse, self.guards[depth:]))

    async def __call__(
        self, request: Request, remembered: Wishes = _NO_WISHES, model: Inner | None = None
    ) -> Answer:
        """`model` stands in for the usual one, for this request."""
        case = Case(self.kit, request, remembered)
        ask: Callable[[Request], Awaitable[Answer]] = model or self._model
        for guard in reversed(self.guards):
            if request.intent in guard.intents:
                ask = partial(guard, case, inner=ask)
        answer = await ask(request)
        trace = {"guards": case.changes} | ({"model": answer.trace} if answer.trace else {})
        return answer.model_copy(update={"trace": trace})

    async def forget(self, user: str) -> None:
        await self.kit.state.forget(user)
        for guard in self.guards:
            guard.forget(user)
        if self.kit.training is not None:
            self.kit.retriever.forget(user)

    async def _rehearse(self, guards: Sequence[Guard], inventory: Inventory) -> Inner:
        kit = self.kit.for_rehearsal(inventory)
        double = Pipeline([type(guard)(guard.settings) for guard in guards], kit, self._model)
        await kit.fit()
        await double.fit()
        return double
