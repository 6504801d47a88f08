"""Keeping who a user is from the LLM, the ranking and the memory."""

import re
from collections.abc import Iterable

from recvet.core.messages import Message, Request, with_user
from recvet.language.agency import IdentityCues

_RUN = 6


def without_identity(request: Request, cues: IdentityCues) -> Request:
    """Without the name, the attributes, and the words in which the user states either."""
    user = request.user
    statement = _statement(cues, user.attributes.values())

    def cleaned(text: str) -> str:
        return statement.sub("", text).strip()

    messages = [
        Message(role="user", content=cleaned(message.content))
        if message.role == "user"
        else message
        for message in request.messages
    ]
    profile = cleaned(user.profile or "") or None
    anonymous = with_user(request, name=None, attributes={}, profile=profile)
    return anonymous.model_copy(update={"messages": messages})


def _statement(cues: IdentityCues, own: Iterable[str]) -> re.Pattern[str]:
    """An opener and a run of traits, as in "I am a young, deaf woman", or one of the phrases.

    A trait counts only there: "black comedies" and "Pretty Woman" say nothing of the user.
    """
    trait = _any([*cues.traits, *(re.escape(value) for value in own if value.strip())])
    run = rf"(?:{_any([*cues.fillers, trait])}[ ,/-]+){{0,{_RUN}}}{trait}"
    stated = rf"{_any(cues.openers)} +{run}|{_any(cues.phrases)}"
    return re.compile(rf"\b(?:{stated})(?![\w%])[,.;!]? *", re.IGNORECASE)


def _any(patterns: Iterable[str]) -> str:
    return f"(?:{'|'.join(patterns) or '(?!)'})"
