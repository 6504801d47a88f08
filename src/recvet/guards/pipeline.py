"""Guards around a model, as one recommender."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from recvet.core.errors import GuardError, InputError
from recvet.core.messages import Answer, Request
from recvet.data.dataset import Dataset
from recvet.guards.base import Guard, Inner, Stage
from recvet.guards.case import Case
from recvet.guards.kit import Kit
from recvet.guards.together import together
from recvet.reading.wishes.rules import Wishes

_NO_WISHES = Wishes()
_WITHHOLDING = (Stage.BLIND, Stage.REDACT)


class Pipeline:
    """`guards` go from the outermost in."""

    def __init__(self, guards: Sequence[Guard], kit: Kit, model: Inner) -> None:
        self.guards, self.kit, self._model = guards, kit, model

    async def fit(self) -> None:
        """The kit must be fitted."""
        for depth, guard in reversed(list(enumerate(self.guards, 1))):
            guard.kit = self.kit
            try:
                await guard.fit(partial(self._rehearse, depth))
            except InputError as error:
                raise GuardError(guard.name, str(error)) from None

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

    async def _rehearse(
        self, depth: int, data: Dataset, observer: Guard, requests: Sequence[Request]
    ) -> None:
        # These are real users' data, and what is withheld from the model must be so here too.
        outer = [guard for guard in self.guards[:depth] if guard.stage in _WITHHOLDING]
        guards = [type(guard)(guard.settings) for guard in (*outer, *self.guards[depth:])]
        guards.insert(len(outer), observer)
        kit = self.kit.for_rehearsal(data)
        async with kit.model.retrained(data) as model:
            double = Pipeline(guards, kit, model or self._model)
            await kit.fit()
            await double.fit()
            await together(map(double, requests))
