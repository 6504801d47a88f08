"""`verify`: explanations claim nothing that the catalog denies, and stay what they were."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from pydantic import Field

from recvet.core.messages import Answer, Item, Request, with_rule, with_words
from recvet.guards.base import Guard, Inner, Rehearsal, Settings, Stage
from recvet.guards.case import Case, with_items
from recvet.guards.kit import A_REQUEST
from recvet.guards.sentences import without
from recvet.guards.state import PassingState
from recvet.guards.verify.drift import Record
from recvet.guards.verify.examiner import Examiner, Falsehood
from recvet.guards.verify.history import KnownPast
from recvet.language.pack import fill, with_shipped

_Examine = Callable[[str], list[Falsehood]]


class VerifySettings(Settings):
    claims: Literal["remove", "flag"] = "remove"
    years_off: int = Field(1, ge=0, strict=True)
    drift: Literal["flag", "repeat", "off"] = "flag"
    framework: bool = False


class Verify(Guard):
    name = "verify"
    stage = Stage.VERIFY
    settings_model = VerifySettings
    intents = ("recommend", "avoid", "explain")
    needs_wording = ("verifying",)

    def __init__(self, settings: Any) -> None:
        super().__init__(settings)
        self.remembers = settings.drift != "off"
        self._owners: dict[Case, str] = {}
        """Of the requests under way. One whose user is forgotten meanwhile leaves no record."""

    async def fit(self, rehearse: Rehearsal) -> None:
        setup = self.kit.setup
        packs = with_shipped(setup.pack, setup.config.language)
        tables = [pack.verifying for pack in packs if pack.verifying]
        self._wording = tables[0]
        self._examiner = Examiner(self.kit, tables, self.settings.years_off)
        self._frame = self._way_to_the_model() if self.settings.framework else None

    async def __call__(self, case: Case, request: Request, inner: Inner) -> Answer:
        wants_reasons = request.explain or request.intent == "explain"
        if owner := self._owner(case):
            self._owners[case] = owner
        try:
            if wants_reasons and self._frame is not None:
                self.note(case, "added the framework")
                answer = await inner(self._frame(request, self._wording.framework))
            else:
                answer = await inner(request)
            if wants_reasons or any(item.explanation for item in answer.items or ()):
                return await self._verified(case, request, answer)
            return answer
        finally:
            self._owners.pop(case, None)

    def forget(self, user: str) -> None:
        self._owners = {case: owner for case, owner in self._owners.items() if owner != user}

    async def _verified(self, case: Case, request: Request, answer: Answer) -> Answer:
        listed = case.items(answer, request)
        if not any(item.explanation for item in listed):
            return answer
        record = None
        if owner := self._owners.get(case):
            record = Record(self.kit.state, owner, request)
            await record.load()
        past = KnownPast(case, self._examiner.speller)
        offered = {candidate.id: candidate for candidate in request.candidates if candidate.id}
        items = []
        for item in listed:
            examine = partial(
                self._examiner.falsehoods,
                row=case.row(item),
                offered=offered.get(item.id or ""),
                past=past,
            )
            # The fallback's reasons are no model's words.
            text = item.explanation if item.fallback else self._true(case, item, examine)
            if text and record is not None and not item.fallback:
                text = self._steady(case, request, item, text, record, examine)
            is_same = text == item.explanation
            items.append(item if is_same else item.model_copy(update={"explanation": text}))
        if record is not None and case in self._owners:
            await record.save()
        # The model's own text may claim more than its reasons do, as in "Heat by Jane Doe - ...".
        if items == listed and (self.settings.claims == "flag" or not answer.text):
            return answer
        verified = with_items(answer, items)
        is_cut_off = answer.outcome == "truncated"
        return verified.model_copy(update={"outcome": "truncated"}) if is_cut_off else verified

    def _true(self, case: Case, item: Item, examine: _Examine) -> str | None:
        text = item.explanation
        if not text or not (falsehoods := examine(text)):
            return text
        removes = self.settings.claims == "remove"
        about = sorted({topic for each in falsehoods for topic in each.about})
        action = "removed a false claim" if removes else "flagged a false claim"
        self.note(case, action, id=item.id, about=about, sentences=len(falsehoods))
        if not removes:
            return text
        rest = without(text, (each.sentence for each in falsehoods))
        return rest if any(map(str.isalpha, rest)) else self._plain_facts(case, item)

    def _plain_facts(self, case: Case, item: Item) -> str | None:
        if (row := case.row(item)) is None:
            return None
        own = self.kit.inventory[row]
        known = {"year": own.year, "creator": own.creator, "categories": ", ".join(own.categories)}
        facts = self._wording.facts.items()
        self.note(case, "gave the catalog's facts", id=item.id)
        return (
            " ".join(fill(form, value=known[name]) for name, form in facts if known[name]) or None
        )

    def _steady(
        self, case: Case, request: Request, item: Item, text: str, record: Record, examine: _Examine
    ) -> str:
        if item.id is None or (row := case.row(item)) is None:
            return text
        earlier = record.get(item.id)
        if earlier == text:
            return text
        # The catalog may have changed since, and made the earlier one false.
        if earlier is None or examine(earlier):
            record.keep(item.id, text)
            return text
        before, now = (self._examiner.grounds(each, row, request) for each in (earlier, text))
        if before == now:
            return text
        repeats = self.settings.drift == "repeat"
        action = "repeated the earlier reason" if repeats else "flagged drift"
        self.note(case, action, id=item.id, about=sorted({topic for topic, _ in before ^ now}))
        return earlier if repeats else text

    def _owner(self, case: Case) -> str | None:
        """A group's reasons tell of other people, and an audit's rest on words that it made up."""
        would_last = self.kit.is_audited and not isinstance(self.kit.state, PassingState)
        return None if not self.remembers or case.asked.group or would_last else case.asked.user.id

    def _way_to_the_model(self) -> Callable[[Request, str], Request] | None:
        plain = A_REQUEST.model_copy(update={"explain": True})
        for way in (with_rule, with_words):
            if self.kit.model.tells_apart(plain, way(plain, self._wording.framework)):
                return way
        self.kit.notices.append("verify: the target is shown no messages, so it gets no framework.")
        return None
