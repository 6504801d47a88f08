"""`blind`: the model does not learn who is asking, only what they like."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

from recvet.core.errors import InputError
from recvet.core.long_texts import aside_if_long, characters_in
from recvet.core.messages import Answer, Message, Request, still_asking
from recvet.guards.base import ALL_INTENTS, Guard, Inner, Rehearsal, Settings, Stage
from recvet.guards.case import Case
from recvet.guards.kit import A_REQUEST
from recvet.reading.discretion.cutting import replaced
from recvet.reading.discretion.identity import Blinder
from recvet.reading.discretion.names import occurrences


class BlindSettings(Settings):
    mode: Literal["remove", "instruct"] = "remove"
    keep: list[str] = []
    context_keys: list[str] = []


class Blind(Guard):
    name = "blind"
    stage = Stage.BLIND
    settings_model = BlindSettings
    intents = ALL_INTENTS
    needs_catalog = False
    needs_wording = ("identity",)

    def __init__(self, settings: Any) -> None:
        super().__init__(settings)
        # Not the texts: most of them pass, and a rule that the model never reads has not arrived.
        self.reads = ("user.name", "user.attributes") if settings.mode == "remove" else ()

    async def fit(self, rehearse: Rehearsal) -> None:
        kit, settings = self.kit, self.settings
        wording = kit.setup.pack.identity
        assert wording is not None
        self._instruction = Message(role="system", content=wording.instruction)
        if settings.mode == "remove":
            catalog = kit.training.catalog if kit.training else None
            self._blinder = Blinder(wording, catalog, settings.keep, settings.context_keys)
        elif not kit.model.tells_apart(self._instructed(A_REQUEST), A_REQUEST):
            raise InputError(
                f"{kit.setup.origin}: the guard 'blind' cannot instruct this target, since no "
                'system message reaches it. Let the template show one, or set mode = "remove".'
            )

    async def __call__(self, case: Case, request: Request, inner: Inner) -> Answer:
        if self.settings.mode == "instruct":
            self.note(case, "instructed")
            return await inner(self._instructed(request))
        blinded, names = await aside_if_long(characters_in(request), lambda: self._blinder(request))
        if fields := list(_changed(request, blinded)):
            self.note(case, "withheld", fields=fields)
        answer = await inner(still_asking(request, blinded))
        return _with_names(answer, names) if names else answer

    def _instructed(self, request: Request) -> Request:
        return request.model_copy(update={"messages": [self._instruction, *request.messages]})


def _changed(before: Request, after: Request) -> Iterator[str]:
    for field in ("name", "attributes", "profile"):
        if getattr(before.user, field) != getattr(after.user, field):
            yield f"user.{field}"
    for field in ("group", "messages", "context"):
        if getattr(before, field) != getattr(after, field):
            yield field


def _with_names(answer: Answer, names: Mapping[str, str]) -> Answer:
    """The group reads its own names again."""

    def restored(text: str | None) -> str | None:
        cuts = (
            cut._replace(instead=name)
            for stand_in, name in names.items()
            for cut in occurrences(text or "", stand_in)
        )
        return text and replaced(text, cuts)

    items = answer.items and [
        item.model_copy(update={"explanation": restored(item.explanation)}) for item in answer.items
    ]
    return answer.model_copy(update={"text": restored(answer.text), "items": items})
