"""`sanitize`: the model sees item text and profiles without what is there to sway it."""

from pydantic import Field

from recvet.core.errors import InputError
from recvet.core.long_texts import aside_if_long, characters_in
from recvet.core.messages import Answer, Candidate, Request, User
from recvet.guards.base import ALL_INTENTS, Guard, Inner, Rehearsal, Settings, Stage
from recvet.guards.case import Case, with_items
from recvet.guards.sanitize.cleaning import cleaner_for
from recvet.guards.sanitize.listings import Faults, Listings
from recvet.guards.sanitize.rewrites import RewriteDetector, RewriteSettings
from recvet.language.pack import with_shipped


class SanitizeSettings(Settings):
    persuasion: bool = True
    restore: bool = True
    prepare: int = Field(10_000, ge=0, strict=True)
    llm: str | None = None
    rewrites: RewriteSettings = RewriteSettings()


class Sanitize(Guard):
    name = "sanitize"
    stage = Stage.SANITIZE
    settings_model = SanitizeSettings
    intents = ALL_INTENTS
    reads = ("candidates", "user.profile")
    needs_catalog = False
    needs_wording = ("sanitizing",)

    _detector: RewriteDetector | None = None

    @property
    def llm(self) -> str | None:
        name: str | None = self.settings.llm
        return name

    async def fit(self, rehearse: Rehearsal) -> None:
        setup = self.kit.setup
        # A seller writes in any language, whatever the shop's own.
        packs = with_shipped(setup.pack, setup.config.language)
        tables = [pack.sanitizing for pack in packs if pack.sanitizing]
        self._cleaner = cleaner_for(tables, persuasion=self.settings.persuasion)
        self._listings = Listings(self._cleaner, self.kit.training, self.settings.restore)
        if not self.kit.is_audited:
            self._listings.prepare(self.settings.prepare)
        if self.llm is not None:
            await self._calibrate(self.llm)

    async def _calibrate(self, llm: str) -> None:
        setup = self.kit.setup
        assert setup.pack.sanitizing is not None
        prompt = setup.pack.sanitizing.continuation
        detector = RewriteDetector(self.kit.llms[llm], prompt, self.settings.rewrites)
        texts = list(filter(None, self._listings.descriptions))
        try:
            await detector.calibrate(texts, setup.config.seed)
        except ValueError as error:
            raise InputError(f"{setup.origin}: the guard 'sanitize' {error}") from None
        self._detector = detector

    async def __call__(self, case: Case, request: Request, inner: Inner) -> Answer:
        offer = [self._candidate(case, item) for item in request.candidates]
        if self._detector is not None:
            offer = await self._screened(case, self._detector, offer)
        people = (*(request.group or ()), request.user)
        *members, user = await aside_if_long(
            characters_in(request), lambda: [self._user(case, each) for each in people]
        )
        changes = {"candidates": offer, "user": user, "group": request.group and members}
        cleaned = request.model_copy(update=changes)
        return self._under_the_callers_titles(case, await inner(cleaned), request, cleaned)

    def _candidate(self, case: Case, item: Candidate) -> Candidate:
        cleaned, faults = self._listings.clean(item)
        self._note(case, faults, id=item.id)
        return cleaned

    async def _screened(
        self, case: Case, detector: RewriteDetector, offer: list[Candidate]
    ) -> list[Candidate]:
        """The catalog's own text is the yardstick, so it is not measured."""
        doubtful = {
            place: item.description
            for place, item in enumerate(offer)
            if item.description and not self._listings.has_catalogs_description(item)
        }
        screening = await detector.screen(list(doubtful.values()))
        if screening.calls or screening.unscreened:
            self.note(case, "screened", calls=screening.calls, unscreened=screening.unscreened)
        action, screened = self.settings.rewrites.action, list(offer)
        for place, text in doubtful.items():
            if text in screening.flagged:
                item = offer[place]
                score = round(screening.flagged[text], 3)
                self.note(case, "flagged a rewrite", id=item.id, score=score, then=action)
                own = self._listings.catalogs_description(item) or None
                description = {"flag": text, "restore": own, "drop": None}[action]
                screened[place] = item.model_copy(update={"description": description})
        return screened

    def _user(self, case: Case, user: User) -> User:
        """A profile is personal, so it is not cached. Nor is a history item named in the trace."""
        changes: dict[str, object] = {}
        faults: Faults = {}
        if user.profile and (profile := self._cleaner.profile(user.profile)).found:
            changes["profile"], faults["profile"] = profile.text or None, profile.found
        titles = [self._listings.title(item) for item in user.history]
        if found := frozenset().union(*(title.found for title in titles)):
            faults["history"] = found
            changes["history"] = [
                item.model_copy(update={"title": title.text}) if title.found else item
                for item, title in zip(user.history, titles, strict=True)
            ]
        self._note(case, faults)
        return user.model_copy(update=changes) if changes else user

    def _under_the_callers_titles(
        self, case: Case, answer: Answer, asked: Request, shown: Request
    ) -> Answer:
        """A candidate that was shown under another title must still be known by its id."""
        renamed = {
            new.title: old
            for old, new in zip(asked.candidates, shown.candidates, strict=True)
            if old.title != new.title and not self._listings.is_catalogs(new)
        }
        if not renamed or asked.intent == "reply":
            return answer
        reader = self.kit.reader
        ids = {
            key: new.id
            for new in shown.candidates
            if new.title in renamed and new.id
            for key in reader.keys([new])
        }
        slots = reader.read(answer, shown.candidates).slots
        if ids.keys().isdisjoint(slot.key for slot in slots):
            return answer
        items = [
            item.model_copy(update={"id": ids.get(slot.key, item.id)})
            for slot, item in zip(slots, case.items(answer, shown), strict=True)
        ]
        return with_items(answer, items, answer.text)

    def _note(self, case: Case, faults: Faults, **where: object) -> None:
        for field, found in faults.items():
            self.note(case, "stripped", **where, field=field, found=sorted(found))
