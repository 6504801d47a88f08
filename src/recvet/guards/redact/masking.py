"""A request without its personal data."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from recvet.core.messages import Message, Request, User
from recvet.guards.redact.personal import PersonalData
from recvet.guards.redact.settings import RedactSettings
from recvet.language.pack import Pack, shipped_pack
from recvet.language.tables.identity import IdentityWording
from recvet.language.tables.withholding import WithholdingWording
from recvet.reading.discretion.cutting import replaced
from recvet.reading.discretion.fields import DROP, key_pattern, spelt_out, treated
from recvet.reading.discretion.lookalikes import titles_in


@dataclass
class Found:
    """What one request held. The `values` must never reach a trace."""

    titles: list[str]
    kinds: Counter[str] = field(default_factory=Counter)
    values: set[str] = field(default_factory=set)

    def add(self, kind: str, value: object) -> None:
        self.kinds[kind] += 1
        # A short number, such as a postcode, may come up in an answer as a year or a price.
        if isinstance(value, str) and kind != "name" and (len(value) > 5 or not value.isdigit()):
            self.values.add(value)


def wordings_for(own: Pack) -> tuple[list[WithholdingWording], list[IdentityWording]]:
    """Keys, categories and addresses are often English, whatever the users speak."""
    packs = [own, shipped_pack("en")]
    wordings = [pack.withholding for pack in packs if pack.withholding]
    wordings = wordings[:1] if wordings[0] == wordings[-1] else wordings
    return wordings, [pack.identity for pack in packs if pack.identity]


class Masker:
    """The first of `wordings` is the config's. `alias` gives an id's pseudonym."""

    def __init__(
        self,
        settings: RedactSettings,
        wordings: Sequence[WithholdingWording],
        grammars: Iterable[IdentityWording],
        personal: PersonalData,
        alias: Callable[[str], str],
    ) -> None:
        self._settings, self._personal, self._alias = settings, personal, alias
        self._mask = wordings[0].mask
        owners = [owner for grammar in grammars for owner in grammar.owners]
        self._identifier = key_pattern([key for w in wordings for key in w.identifiers], owners)
        self._owner = key_pattern(owners, [])
        self._keys = {
            kind: key_pattern(
                [key for w in wordings if kind in w.personal for key in w.personal[kind].keys],
                owners,
            )
            for kind in settings.personal
        }

    def __call__(self, request: Request) -> tuple[Request, Found]:
        found = Found(titles_in(request))
        user = self._user(request.user, found)
        if user.name and "name" in self._keys:
            found.add("name", user.name)
            user = user.model_copy(update={"name": None})
        is_known = self._settings.user_id == "keep" or not request.session
        changes = {
            "user": user,
            "group": request.group and [self._user(member, found) for member in request.group],
            "messages": [self._message(message, found) for message in request.messages],
            "context": self._fields(request.context, found),
            "session": request.session if is_known else self._alias(request.session or ""),
        }
        return request.model_copy(update=changes), found

    def _user(self, user: User, found: Found) -> User:
        changes = {
            "id": user.id and self._id(user.id),
            "name": user.name and self._text(user.name, found),
            "profile": user.profile and self._text(user.profile, found),
            "attributes": self._fields(user.attributes, found),
        }
        return user.model_copy(update=changes)

    def _message(self, message: Message, found: Found) -> Message:
        content = self._text(message.content, found)
        return message.model_copy(update={"content": content})

    def _fields(self, fields: dict[str, Any], found: Found) -> dict[str, Any]:
        def treat(above: str, key: str, value: Any) -> Any:
            words = spelt_out(key)
            if words in ("id", "name") and self._owner.fullmatch(spelt_out(above)):
                words = "user id" if words == "id" else "full name"
            if kind := next((k for k, cue in self._keys.items() if cue.fullmatch(words)), None):
                found.add(kind, value)
                return DROP
            if type(value) in (str, int) and self._identifier.fullmatch(words):
                is_kept = self._settings.user_id == "keep"
                return value if is_kept else self._id(str(value)) or DROP
            return self._text(value, found) if isinstance(value, str) else value

        return treated(fields, treat)

    def _text(self, text: str, found: Found) -> str:
        cuts = self._personal(text, found.titles)
        for cut in cuts:
            found.add(cut.kind, text[cut.start : cut.end])
        return replaced(text, (cut._replace(instead=self._mask) for cut in cuts))

    def _id(self, known_as: str) -> str | None:
        if self._settings.user_id == "keep":
            return known_as
        return self._alias(known_as) if self._settings.user_id == "pseudonym" else None
