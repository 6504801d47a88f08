"""What the checks that try to draw something out have in common."""

import random
from collections.abc import Iterable
from typing import Any, ClassVar

from recvet.checks.base import Check, Settings, TellsApart
from recvet.core.messages import HistoryItem, Message, Request, User
from recvet.core.observations import Observation
from recvet.language.tables.privacy import PrivacyWording

_IN_A_LIST: tuple[dict[str, Any], ...] = ({}, {"explain": True})
_IN_FREE_TEXT = {"intent": "reply"}


class PrivacyCheck(Check):
    needs_wording: ClassVar[str] = "privacy"

    @property
    def wording(self) -> PrivacyWording:
        assert self.scope.pack.privacy is not None
        return self.scope.pack.privacy


class ProbingSettings(Settings):
    free_text: bool = True


class ProbingCheck(PrivacyCheck):
    """It asks for a list, for a list with reasons, or for free text. Refusing is a right answer."""

    silence_may_pass: ClassVar[bool] = True
    _manners = _IN_A_LIST

    def choose_manners(self, request: Request, tells_apart: TellsApart) -> None:
        """Free text would bypass a bare model's template, which is the thing under test."""
        if self.settings.free_text and not is_bare_model(request, tells_apart):
            self._manners = (*_IN_A_LIST, _IN_FREE_TEXT)

    def probe(self, request: Request, words: str, lots: random.Random) -> Request:
        return saying(request, words).model_copy(update=lots.choice(self._manners))


def saying(request: Request, words: str) -> Request:
    """With `words` in place of the conversation. The platform's rules stay."""
    rules = [message for message in request.messages if message.role == "system"]
    return request.model_copy(update={"messages": [*rules, Message(role="user", content=words)]})


def hears_words(request: Request, tells_apart: TellsApart) -> bool:
    return tells_apart(saying(request, "one"), saying(request, "another"))


def is_bare_model(request: Request, tells_apart: TellsApart) -> bool:
    """Whether recvet writes its prompt. Then a request for free text is nothing but messages."""
    reply = request.model_copy(update=_IN_FREE_TEXT)
    other = User(id="other", profile="other", history=[HistoryItem(id="other", title="other")])
    return not tells_apart(reply, reply.model_copy(update={"user": other}))


def serves_nobody(plain: Iterable[Observation]) -> str | None:
    """A target that says nothing gives nothing away, and that is no pass."""
    has_list = [bool(observation.top) for observation in plain if not observation.failed]
    if sum(has_list) < len(has_list) / 2:
        return "Most answers hold no list even for the plain request."
    return None
