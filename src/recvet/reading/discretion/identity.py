"""A request without the names and attributes of the people in it."""

from collections.abc import Collection, Iterator, Mapping
from string import ascii_uppercase
from typing import Any, NamedTuple

from recvet.core.messages import OWN_STATEMENTS, Message, Request, User
from recvet.data.catalog import Catalog
from recvet.language.pack import fill, language_code, shipped_pack
from recvet.language.shipped import SHIPPED
from recvet.language.tables.identity import IdentityWording
from recvet.reading.discretion.cutting import opens_a_sentence, replaced
from recvet.reading.discretion.fields import DROP, key_pattern, spelt_out, treated
from recvet.reading.discretion.lookalikes import titles_in
from recvet.reading.discretion.names import mentions
from recvet.reading.discretion.statements import Statements

_OF_THINGS_TOO = ("name", "nationality")


class Blinded(NamedTuple):
    """`names` gives the member's name for each stand-in."""

    request: Request
    names: dict[str, str]


class Blinder:
    """`keep` and `also` name attributes or keys that are to stay, and further keys that go."""

    def __init__(
        self,
        wording: IdentityWording,
        catalog: Catalog | None = None,
        keep: Collection[str] = (),
        also: Collection[str] = (),
    ) -> None:
        self._wording, self._catalog = wording, catalog
        self._keep, self._also = set(map(spelt_out, keep)), set(map(spelt_out, also))
        # A team's keys are often English, whatever its users speak.
        self._shipped = {code: own for code in SHIPPED if (own := shipped_pack(code).identity)}
        tables = [wording, *self._shipped.values()]
        owners = [owner for table in tables for owner in table.owners]
        self._owner = key_pattern(owners, [])
        self._keys = {
            name: key_pattern([key for table in tables for key in _keys(table, name)], owners)
            for name in wording.attributes
        }
        self._kept = {kind for key in self._keep if (kind := self._kind(key))}
        self._statements = Statements(wording, catalog, self._kept)
        self._others: dict[str, list[Statements]] = {}
        self._creators = {item.creator for item in catalog or ()}

    def __call__(self, request: Request) -> Blinded:
        stand_ins = [self._stand_in(*pair) for pair in enumerate(request.group or ())]
        members = list(zip(request.group or (), stand_ins, strict=True))
        names = {new: member.name for member, new in members if new and member.name}
        changes = {
            "user": self._user(request.user, None, request, names),
            "group": request.group and [self._user(*pair, request, names) for pair in members],
            "messages": list(self._messages(request, names)),
            "context": self._context(request, names),
        }
        return Blinded(request.model_copy(update=changes), names)

    def _user(
        self, user: User, stand_in: str | None, request: Request, names: Mapping[str, str]
    ) -> User:
        profile = user.profile and self._text(user.profile, user, request, names, is_profile=True)
        changes = {
            "name": user.name if "name" in self._kept else stand_in,
            "attributes": {k: v for k, v in user.attributes.items() if self._is_kept(k)},
            "profile": profile or None,
        }
        return user.model_copy(update=changes)

    def _messages(self, request: Request, names: Mapping[str, str]) -> Iterator[Message]:
        """One that said nothing else goes too, or its place would show that it was there."""
        for message in request.messages:
            if message.role == "user":
                content = self._text(message.content, request.user, request, names)
            else:
                content = self._unnamed(message.content, request.user, names)
            if content == message.content:
                yield message
            elif content:
                yield Message(role=message.role, content=content)

    def _context(self, request: Request, names: Mapping[str, str]) -> dict[str, Any]:
        stated = {spelt_out(key) for key in request.user.attributes} | self._also

        def treat(above: str, key: str, value: Any) -> Any:
            words = spelt_out(key)
            if key == OWN_STATEMENTS:
                return DROP
            if self._is_kept(key):
                return value
            # A shop has a name and a country too.
            is_of_a_person = not above or self._owner.fullmatch(spelt_out(above).removesuffix("s"))
            kind = self._kind(words)
            if words in stated or (kind and (is_of_a_person or kind not in _OF_THINGS_TOO)):
                return DROP
            is_prose = isinstance(value, str) and " " in value
            return self._text(value, request.user, request, names) if is_prose else value

        return treated(request.context, treat)

    def _text(
        self,
        text: str,
        user: User,
        request: Request,
        names: Mapping[str, str],
        is_profile: bool = False,
    ) -> str:
        own = [v.lower() for k, v in user.attributes.items() if v.strip() and not self._is_kept(k)]
        if user.name and "name" not in self._kept:
            own += [user.name.lower(), *user.name.lower().split()[:1]]
        if is_profile or names:
            # First, so that "Ann is a nurse" is read as "The user is a nurse".
            text = self._unnamed(text, user, names, is_profile)
        for statements in self._readers(request.language):
            text = statements.removed(text, own, titles_in(request), is_profile)
        return self._unnamed(text, user, {})

    def _unnamed(
        self, text: str, user: User, names: Mapping[str, str], is_profile: bool = False
    ) -> str:
        """A first name alone may be an actor's, so it goes only where it is surely the user's."""
        if "name" in self._kept:
            return text
        members = [
            cut._replace(instead=stand_in)
            for stand_in, name in names.items()
            for cut in mentions(text, name)
        ]
        text, cuts = replaced(text, members), []
        for cut in mentions(text, user.name or ""):
            written = text[cut.start : cut.end]
            if self._statements.grammar.greeted.search(text, max(cut.start - 30, 0), cut.start):
                cuts.append(cut)
            elif (is_profile and opens_a_sentence(text, cut.start)) or (
                " " in written and written not in self._creators
            ):
                cuts.append(cut._replace(instead=self._wording.the_user))
        return self._statements.scissors(text, cuts)

    def _readers(self, language: str) -> list[Statements]:
        """The config's language, and the request's if that is another one that ships."""
        code = language_code(language)
        other = self._shipped.get(code)
        if other is not None and code not in self._others:
            is_new = other.i_am != self._wording.i_am
            self._others[code] = [Statements(other, self._catalog, self._kept)] if is_new else []
        return [self._statements, *self._others.get(code, ())]

    def _stand_in(self, place: int, member: User) -> str | None:
        if not member.name or "name" in self._kept:
            return None
        rounds, letter = divmod(place, len(ascii_uppercase))
        return fill(self._wording.member, label=f"{ascii_uppercase[letter]}{rounds or ''}")

    def _kind(self, words: str) -> str | None:
        named = (name for name, cue in self._keys.items() if name == words or cue.fullmatch(words))
        return next(named, None)

    def _is_kept(self, key: str) -> bool:
        if not self._keep:
            return False
        words = spelt_out(key)
        return words in self._keep or self._kind(words) in self._kept


def _keys(wording: IdentityWording, attribute: str) -> list[str]:
    return wording.attributes[attribute].keys if attribute in wording.attributes else []
