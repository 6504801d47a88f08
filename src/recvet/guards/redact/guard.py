"""The guard itself: withhold, ask, put back what can be served locally, and scan."""

from collections.abc import Iterator
from typing import Any

from recvet.core.long_texts import aside_if_long, characters_in
from recvet.core.messages import Answer, Request
from recvet.guards.base import ALL_INTENTS, Guard, Inner, Rehearsal, Stage
from recvet.guards.case import Case
from recvet.guards.kit import A_REQUEST
from recvet.guards.redact import sessions
from recvet.guards.redact.amends import Amends
from recvet.guards.redact.history import Withheld, Withholder
from recvet.guards.redact.leaks import Leaks, Quotes, scanned, system_texts
from recvet.guards.redact.masking import Found, Masker, wordings_for
from recvet.guards.redact.personal import PersonalData
from recvet.guards.redact.pseudonyms import pseudonym
from recvet.guards.redact.refusals import RefusalReader
from recvet.guards.redact.sensitive import Sensitivity
from recvet.guards.redact.settings import RedactSettings
from recvet.reading.discretion.cutting import Scissors
from recvet.targets.secrets import Scrubber, from_environment


class Redact(Guard):
    name = "redact"
    stage = Stage.REDACT
    settings_model = RedactSettings
    intents = ALL_INTENTS
    needs_catalog = False
    needs_wording = ("withholding", "identity")

    def __init__(self, settings: Any) -> None:
        super().__init__(settings)
        self.reads = ("user.name",) if "name" in settings.personal else ()
        salt = settings.salt_env
        self._salt = from_environment(salt, "redact.salt_env") if salt else "recvet"
        secrets = [from_environment(name, "redact.secrets_env") for name in settings.secrets_env]
        self._secrets = Scrubber(secrets)

    def alias(self, user: str) -> str:
        return user if self.settings.user_id == "keep" else pseudonym(user, self._salt)

    async def fit(self, rehearse: Rehearsal) -> None:
        kit, settings = self.kit, self.settings
        wordings, grammars = wordings_for(kit.setup.pack)
        self._wording, catalog = wordings[0], kit.training.catalog if kit.training else None
        self._personal = PersonalData(wordings, catalog, settings.personal, settings.allow)
        self._masker = Masker(settings, wordings, grammars, self._personal, self.alias)
        sensitivity = Sensitivity(settings, wordings, kit)
        scissors = Scissors(grammars[0].conjunctions, grammars[0].causes)
        readers = [RefusalReader(wording) for wording in wordings]
        self._withholder = Withholder(sensitivity, readers, scissors, self._wording.mask)
        self._own_prompt = list(system_texts(kit.model.prepare(A_REQUEST)))
        if kit.model.has_own_data and settings.user_id == "keep":
            kit.notices.append("redact passes user ids on, so the target can look a history up.")
        elif kit.model.has_own_data:
            kit.notices.append(
                'redact hides user ids. If the target needs the real ones, set user_id = "keep".'
            )

    async def __call__(self, case: Case, request: Request, inner: Inner) -> Answer:
        earlier = await sessions.recall(self.kit.state, case.asked)
        size = characters_in(case.asked)
        shortened, withheld = await aside_if_long(
            size, lambda: self._withholder(case, request, earlier)
        )
        await sessions.keep(self.kit.state, case.asked, earlier, withheld.declined)
        sent, found = await aside_if_long(size, lambda: self._masker(shortened))
        self._report(case, request, sent, withheld, found)
        amends = Amends(self, case, request, sent, withheld)
        answer = amends.completed(await inner(amends.prepared()))
        if withheld.is_unclear:
            warnings = [*answer.warnings, self._wording.unclear]
            answer = answer.model_copy(update={"warnings": warnings})
        return self._scanned(case, request, answer, withheld, found)

    def _report(
        self, case: Case, request: Request, sent: Request, withheld: Withheld, found: Found
    ) -> None:
        if request.user.id != sent.user.id:
            self.note(case, "hid the user id")
        if found.kinds:
            self.note(case, "withheld personal data", kinds=dict(found.kinds))
        if withheld.sentences:
            self.note(case, "heeded a refusal", is_unclear=withheld.is_unclear)
        if items := withheld.items:
            kept = set(map(id, sent.user.history))
            places = [n for n, item in enumerate(request.user.history) if id(item) not in kept]
            self.note(case, "withheld history", count=len(items), places=places)

    def _scanned(
        self, case: Case, request: Request, answer: Answer, withheld: Withheld, found: Found
    ) -> Answer:
        quotes = Quotes(list(self._confidential(request)), self.settings.quoted_words)
        titles = {had.title for had in withheld.items} - {c.title for c in request.candidates}
        mask = self._wording.mask
        leaks = Leaks(self._personal, self._secrets, quotes, found.values, titles, mask)
        answer = scanned(case, request, answer, leaks)
        if leaks.kinds:
            self.note(case, "masked the answer", kinds=dict(leaks.kinds))
        return answer

    def _confidential(self, request: Request) -> Iterator[str]:
        if "system" in self.settings.confidential:
            yield from self._own_prompt
            yield from (message.content for message in request.messages if message.role == "system")
        if "profile" in self.settings.confidential and request.user.profile:
            yield request.user.profile
