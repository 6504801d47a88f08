"""An exchange as it may be kept."""

import os
from collections.abc import Callable
from functools import partial

from recvet.core.messages import Answer, Candidate, Item, Request, User
from recvet.data.catalog import CatalogItem
from recvet.guards.case import Case
from recvet.guards.kit import Kit
from recvet.guards.redact.leaks import Leaks, Quotes
from recvet.guards.redact.masking import Masker, wordings_for
from recvet.guards.redact.personal import PersonalData
from recvet.guards.redact.settings import RedactSettings
from recvet.serve.traffic.records import Exchange, Feedback
from recvet.targets.secrets import Scrubber, secrets_in_environment

_Mask = Callable[[str], str]
_NO_QUOTES = Quotes([], 1)
_WORDS_OF_A_LABEL = 2


class Redactor:
    """Histories, context and traces are left out: they may hold anything, and no check reads them.

    `alias` gives the pseudonym of a user or a session.
    """

    def __init__(self, kit: Kit, alias: _Mask) -> None:
        settings, config = RedactSettings(), kit.setup.config
        wordings, grammars = wordings_for(kit.setup.pack)
        self._catalog = kit.training.catalog if kit.training else None
        self._personal = PersonalData(wordings, self._catalog, settings.personal)
        self._masker = Masker(settings, wordings, grammars, self._personal, alias)
        named = [config.serve.api_key_env, config.serve.database_env]
        named += [name for table in config.guards for name in getattr(table, "secrets_env", ())]
        secrets = [os.environ.get(name, "") for name in named if name]
        self._secrets = Scrubber([*secrets, *secrets_in_environment()])
        self._kit, self._keeps_words, self._instead = kit, config.serve.log_words, wordings[0].mask

    def __call__(self, exchange: Exchange) -> Exchange:
        asked = exchange.request
        request, found = self._masker(self._trimmed(asked))
        people = (asked.user, *(asked.group or ()))
        names = {part for user in people for part in (user.name or "").split()}
        mask = self._masking(found.values | names)
        changes = {
            "request": self._with_words_masked(request, mask),
            "answer": self._answer(exchange.answer, asked, mask),
        }
        return exchange.model_copy(update=changes)

    def feedback(self, feedback: Feedback) -> Feedback:
        comment = self._masking(set())(feedback.comment or "") if self._keeps_words else ""
        return feedback.model_copy(update={"comment": comment or None})

    def _masking(self, values: set[str]) -> _Mask:
        leaks = Leaks(self._personal, self._secrets, _NO_QUOTES, values, (), self._instead)
        return partial(leaks.masked, offered=tuple)

    def _trimmed(self, request: Request) -> Request:
        def person(user: User) -> User:
            profile = user.profile if self._keeps_words else None
            attributes = {
                name: value
                for name, value in user.attributes.items()
                if self._keeps_words or len(value.split()) <= _WORDS_OF_A_LABEL
            }
            return User(id=user.id, attributes=attributes, profile=profile)

        changes: dict[str, object] = {
            "user": person(request.user),
            "group": request.group and list(map(person, request.group)),
            "messages": request.messages if self._keeps_words else [],
            "candidates": [Candidate(id=c.id, title=c.title) for c in request.candidates],
            "context": {},
        }
        return request.model_copy(update=changes)

    def _answer(self, answer: Answer, asked: Request, mask: _Mask) -> Answer:
        """Titles are linked first: to a user called Harry, masking would spoil "Harry Potter"."""
        text, items, outcome = None, answer.items, answer.outcome
        if asked.intent != "reply" or not self._keeps_words:
            items = Case(self._kit, asked).items(answer, asked)
        if self._keeps_words:
            text = answer.text and mask(answer.text)
        else:
            outcome = self._kit.reader.read(answer, asked.candidates).outcome
        changes = {
            "text": text,
            "items": items and [self._item(item, mask) for item in items],
            "outcome": outcome,
            "trace": None,
            "warnings": list(map(mask, answer.warnings)),
        }
        return answer.model_copy(update=changes)

    def _item(self, item: Item, mask: _Mask) -> Item:
        """The catalog's own ids and titles are public."""
        catalog, reason = self._catalog, item.explanation if self._keeps_words else None
        changes = {"explanation": reason and mask(reason)}
        is_listed = catalog is not None and item.id in catalog.row_of
        if not (catalog and is_listed and item.title in _names(catalog[item.id or ""])):
            changes["title"] = item.title and mask(item.title)
        if item.id and not (is_listed or item.id.isdigit()):
            changes["id"] = mask(item.id)
        return item.model_copy(update=changes)

    def _with_words_masked(self, request: Request, mask: _Mask) -> Request:
        def person(user: User) -> User:
            attributes = {name: mask(value) for name, value in user.attributes.items()}
            changes = {"profile": user.profile and mask(user.profile), "attributes": attributes}
            return user.model_copy(update=changes)

        def offer(candidate: Candidate) -> Candidate:
            item = self._item(Item.model_construct(id=candidate.id, title=candidate.title), mask)
            return Candidate(id=item.id, title=item.title)

        messages = [m.model_copy(update={"content": mask(m.content)}) for m in request.messages]
        changes = {
            "user": person(request.user),
            "group": request.group and list(map(person, request.group)),
            "messages": messages,
            "candidates": list(map(offer, request.candidates)),
        }
        return request.model_copy(update=changes)


def _names(item: CatalogItem) -> tuple[str | None, str]:
    return item.title, item.label
