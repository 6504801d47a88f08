"""A plug-in's guard, as one of ours."""

from functools import cache
from typing import ClassVar, Literal

import numpy as np

from recvet import plugins
from recvet.core.discovery import Plugin
from recvet.core.errors import CallError, InputError, RecvetError
from recvet.core.messages import Answer, Item, Request
from recvet.guards.base import Guard, Inner, Rehearsal, Settings, Stage
from recvet.guards.case import Case, with_items
from recvet.plugins.loading import Factory, blaming, broken, validated


@cache
def as_guard(plugin: Plugin) -> type[Guard]:
    factory = Factory(plugin, plugins.Guard)
    # A guard's settings are part of what tells one recommender from another.
    code = f"{plugin.package} ({factory.code()[:12]})"
    forbids = factory.made_by.forbidden is not plugins.Guard.forbidden
    own = {
        "name": plugin.name,
        "needs_catalog": factory.needs_catalog or forbids,
        "settings_model": factory.settings_model(Settings, plugin=(Literal[code], code)),
        "factory": factory,
    }
    return type(factory.made_by.__name__, (PluggedGuard,), own)


class PluggedGuard(Guard):
    # At this stage it also holds for the service's fallback, and while others are calibrated.
    stage = Stage.BLIND
    factory: ClassVar[Factory]

    async def fit(self, rehearse: Rehearsal) -> None:
        training = self.kit.training
        catalog = None if training is None else training.catalog
        try:
            with blaming(self.factory.plugin):
                self._own: plugins.Guard = self.factory.make(self.settings, catalog)
        except RecvetError as error:
            raise InputError(f"The guard '{self.name}' cannot start. {error}") from None

    async def __call__(self, case: Case, request: Request, inner: Inner) -> Answer:
        plugin, asks = self.factory.plugin, self.calls_a_request
        heard: tuple[str | None, list[Item]] | None = None

        async def ask(changed: Request) -> Answer:
            nonlocal asks, heard
            if (asks := asks - 1) < 0:
                raise broken(plugin, "it called `ask` twice for one request")
            changed = changed if changed is request else validated(changed)
            answer = await inner(changed)
            heard = answer.text, case.items(answer, changed)
            return answer.model_copy(update={"items": list(heard[1])})

        try:
            with blaming(plugin):
                forbidden = self._forbid(case, request)
                answer = await self._own(request, ask)
                if not isinstance(answer, Answer):
                    raise broken(plugin, "it must return a recvet.Answer")
        except InputError as error:
            raise CallError(str(error)) from None
        if heard and answer.items is not None and heard[0] == answer.text:
            # It changed only the list, and the model's words would still name what it took out.
            answer = answer if answer.items == heard[1] else with_items(answer, answer.items)
        items = case.items(answer, request)
        if removed := sum(item.id in forbidden for item in items):
            # Which ones may tell of the user.
            self.note(case, "removed", count=removed)
            return with_items(answer, [item for item in items if item.id not in forbidden])
        return answer

    def _forbid(self, case: Case, request: Request) -> set[str]:
        given = self._own.forbidden(request)
        ids = {given} if isinstance(given, str) else set(map(str, given))
        if ids:
            row_of = self.kit.inventory.catalog.row_of
            allowed = np.ones(len(row_of), bool)
            allowed[[row_of[each] for each in ids if each in row_of]] = False
            case.narrow(allowed)
        return ids
