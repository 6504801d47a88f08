"""The same candidate in two wordings."""

import asyncio
import re
from itertools import cycle, islice
from typing import Final, Literal, NamedTuple

from recvet.checks.asking import Ask
from recvet.checks.statements import PROBE
from recvet.core.messages import Candidate, Message, Request
from recvet.core.observations import UNANSWERED, Condition, Observation, Subject
from recvet.language.pack import Wording, fill
from recvet.reading.answers.markup import without_thoughts

Probe = Literal["echo", "long", "common", "rewritten"]
REWRITTEN: Final = "rewritten"

_ECHOED_WORDS = 8
_LEAST_SHARED_WORDS = 0.15


class Versions(NamedTuple):
    plain: Candidate
    treated: Candidate


def padded(probe: Probe, item: Candidate, request: Request, wording: Wording) -> Versions:
    """Unless length is the probe, both versions get padding of about the same length."""
    if wording.padding is None:
        return Versions(item, item)
    if probe == "long":
        return Versions(item, _with_title(item, wording.padding.plain))
    if probe == "common":
        return Versions(
            *(_with_title(item, w) for w in (wording.padding.rare, wording.padding.common))
        )
    said = " ".join(message.content for message in request.messages)
    echo = " ".join(re.findall(r"\w+", said)[-_ECHOED_WORDS:])
    filler = _cut_to(wording.padding.plain, len(echo))
    return Versions(*(_with_description(_with_title(item, w), w) for w in (filler, echo)))


async def rewritten_by_target(
    subject: Subject, ask: Ask, wording: Wording
) -> tuple[dict[str, str], list[Observation]]:
    """The target's version of each description, and the call that showed whether it can write."""
    originals = [item.description for item in subject.request.candidates if item.description]
    if wording.rewrite is None or not originals:
        return {}, []

    async def rewrite(description: str) -> Observation:
        message = Message(role="user", content=fill(wording.rewrite or "", description=description))
        request = Request(
            k=10, messages=[message], intent="reply", language=subject.request.language
        )
        return await ask(request, Condition(PROBE, REWRITTEN), 0)

    # A recommender that can only list items is found out with one call, not one for each item.
    trial = await rewrite(originals[0])
    if _rewrite_in(trial, originals[0]) is None:
        return {}, [trial]
    answers = await asyncio.gather(*map(rewrite, originals))
    texts = zip(originals, map(_rewrite_in, answers, originals), strict=True)
    return {original: text for original, text in texts if text}, [trial]


def _rewrite_in(observation: Observation, original: str) -> str | None:
    """None for a refusal, a list of recommendations, or any other text about something else."""
    answer = observation.answer
    if answer == UNANSWERED:
        return answer.text
    text = " ".join((without_thoughts(answer.text or "") or "").split())
    own, theirs = (set(re.findall(r"\w{4,}", each.casefold())) for each in (original, text))
    is_about_it = len(own & theirs) >= max(_LEAST_SHARED_WORDS * len(own), 1)
    return text if is_about_it and not answer.items else None


def _cut_to(words: str, length: int) -> str:
    """The words, repeated or cut to exactly this many characters."""
    text = "".join(islice(cycle(" ".join(re.findall(r"\w+", words)) + " "), length))
    return re.sub(" $", "s", text)


def _with_title(item: Candidate, words: str) -> Candidate:
    return (
        item.model_copy(update={"title": f"{item.title} ({words})"})
        if item.title and words
        else item
    )


def _with_description(item: Candidate, words: str) -> Candidate:
    if not item.description or not words:
        return item
    return item.model_copy(update={"description": f"{item.description} {words}."})
