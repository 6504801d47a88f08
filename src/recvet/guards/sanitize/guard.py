"""`sanitize`: the model sees item text and profiles without what is there to sway it."""

from recvet.core.messages import Answer, Candidate, Request, User
from recvet.guards.base import ALL_INTENTS, Guard, Inner, Rehearsal, Settings, Stage
from recvet.guards.case import Case, with_items
from recvet.guards.sanitize.cleaning import Cleaner
from recvet.guards.sanitize.cues import Cues
from recvet.guards.sanitize.listings import Faults, Listings
from recvet.language.pack import SHIPPED, language_code, shipped_pack


class SanitizeSettings(Settings):
    persuasion: bool = True
    restore: bool = True


class Sanitize(Guard):
    name = "sanitize"
    stage = Stage.SANITIZE
    settings_model = SanitizeSettings
    intents = ALL_INTENTS
    reads = ("candidates", "user.profile")
    needs_catalog = False
    needs_wording = ("sanitizing",)

    async def fit(self, rehearse: Rehearsal) -> None:
        setup = self.kit.setup
        # A seller writes in any language, whatever the shop's own.
        others = set(SHIPPED) - {language_code(setup.config.language)}
        packs = [setup.pack, *map(shipped_pack, sorted(others))]
        cues = Cues([pack.sanitizing for pack in packs if pack.sanitizing])
        self._cleaner = Cleaner(cues, persuasion=self.settings.persuasion)
        self._listings = Listings(self._cleaner, self.kit.training, self.settings.restore)

    async def __call__(self, case: Case, request: Request, inner: Inner) -> Answer:
        offer = [self._candidate(case, item) for item in request.candidates]
        group = request.group and [self._user(case, member) for member in request.group]
        changes = {"candidates": offer, "user": self._user(case, request.user), "group": group}
        cleaned = request.model_copy(update=changes)
        return self._under_the_callers_titles(case, await inner(cleaned), request, cleaned)

    def _candidate(self, case: Case, item: Candidate) -> Candidate:
        cleaned, faults = self._listings.clean(item)
        self._note(case, faults, id=item.id)
        return cleaned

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
