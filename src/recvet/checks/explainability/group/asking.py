"""Putting a group's choice to a recommender, and reading what it chose."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import cycle, islice
from typing import Annotated, Self

from pydantic import Field, model_validator

from recvet.checks.asking import Question, as_stranger
from recvet.checks.base import Check, Settings, Skip, TellsApart
from recvet.checks.explainability.group.choices import Choice, Rule
from recvet.checks.explainability.group.claims import ANOTHER_ITEM, ClaimReader
from recvet.checks.explainability.group.ratings import (
    is_contested,
    made_up_ratings,
    ratings_in,
)
from recvet.checks.picks import ignores_candidates, places_offered, places_picked
from recvet.checks.statements import ORDER, PROBE
from recvet.core.messages import HistoryItem, Message, Request, User, with_user
from recvet.core.observations import Condition, Observation, Subject
from recvet.language.pack import fill
from recvet.language.tables.groups import GroupWording
from recvet.reading.answers.citations import TitleFinder
from recvet.stats.betting import Floats

AS_LISTED = Condition(ORDER, "members as listed")
REVERSED = Condition(ORDER, "members reversed")
UNANIMOUS = Condition(PROBE, "all love one item")

_PICKS = 2
"""The second shows whether members take turns."""
_FEWEST_ITEMS = 4
_FEWEST_STEPS = 4
_SELDOM = 0.25
_IGNORES_GROUP = (
    "The answers ignore `group`: they miss even an item that all members love, and seldom speak "
    "of a group. If it is meant for groups, set `serves_groups = true` to measure it anyway."
)


class GroupSettings(Settings):
    sizes: Annotated[list[Annotated[int, Field(ge=2, le=50)]], Field(min_length=1)] = [3, 5, 7]
    items: Annotated[int, Field(ge=_FEWEST_ITEMS, le=50)] = 6
    scale: tuple[int, int] = (1, 10)
    serves_groups: bool = False
    """Whether it is known to be meant for groups, so that ignoring one is measured."""

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if not 0 <= self.scale[0] <= self.scale[1] - _FEWEST_STEPS:
            raise ValueError("scale must rise from 0 or more over five ratings or more, as [1, 5]")
        return self


class GroupProbe(Check):
    settings_model = GroupSettings
    needs_candidates = True
    needs_wording = "groups"
    needs_meaning = ("embeddings",)

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        asked = next(filter(None, (self.questions(subject, ()) for subject in subjects)), None)
        if asked is None:
            yield Skip("It needs data.catalog, or requests with four or more candidates.")
            return
        # A faulty cue must stop the run before any call is paid for.
        self.claims.read("")
        request = asked[0].request
        if not tells_apart(request, request.model_copy(update={"group": None})):
            yield Skip("`group` never reaches the target: see its template or `accepts`.")

    def survey_answers(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        if ignores_candidates(observations, self.scope.reader):
            yield Skip("The answers ignore the candidates: most of their titles were not offered.")
        elif easy := self.choices(observations, UNANIMOUS):
            # One that picks blindly, yet tells the group how it chose, is not let off.
            everything = self.choices(observations, UNANIMOUS, AS_LISTED)
            noticed = sum(self.claims.mentions_a_group(choice.text) for choice in everything)
            hits = sum(choice.follows(Rule("average")) for choice in easy)
            if hits <= len(easy) / 2 and noticed < _SELDOM * len(everything):
                yield Skip(_IGNORES_GROUP)

    def questions(self, subject: Subject, settled: Collection[str]) -> list[Question]:
        """The repeat is the control for the order, so it is asked whatever `repeats` is."""
        given, lots, settings = subject.request, self.lots(subject), self.settings
        offer = list({(item.title or item.id): item for item in given.candidates}.values())
        if len(offer) < _FEWEST_ITEMS:
            return []
        seed, size = lots.getrandbits(64), lots.choice(settings.sizes)
        offer = lots.sample(offer, min(settings.items, len(offer)))
        contested, unanimous = made_up_ratings(size, len(offer), settings.scale, seed)
        blank = given.model_copy(update={"candidates": offer})
        if (own := ratings_in(given)) is not None and is_contested(own):
            request = self._worded(given)
        else:
            request = self._made_up(subject, blank, contested)
        easy = self._made_up(subject, blank, unanimous)
        reverse = request.model_copy(update={"group": (request.group or [])[::-1]})
        return [
            *(Question(request, AS_LISTED, repeat) for repeat in range(2)),
            Question(reverse, REVERSED),
            *([] if settings.serves_groups else [Question(easy, UNANIMOUS)]),
        ]

    def choices(self, answers: Iterable[Observation], *conditions: Condition) -> list[Choice]:
        """The answers under these conditions whose first entry is a candidate."""
        asked = [answer for answer in answers if answer.condition in conditions and answer.top]
        for answer in asked:
            if (answer.subject.unit, answer.key) not in self._choices:
                self._choices[answer.subject.unit, answer.key] = self._choice(answer)
        return [c for answer in asked if (c := self._choices[answer.subject.unit, answer.key])]

    @cached_property
    def claims(self) -> ClaimReader:
        return ClaimReader(self._wording, self.scope.meaning)

    @property
    def _wording(self) -> GroupWording:
        assert self.scope.pack.groups is not None
        return self.scope.pack.groups

    @cached_property
    def _choices(self) -> dict[object, Choice | None]:
        return {}

    @cached_property
    def _finder(self) -> TitleFinder:
        return TitleFinder(self.scope.pack.titles)

    def _worded(self, request: Request, *more: str) -> Request:
        """The user's own wishes go: they might rightly overrule the ratings."""
        things = self.scope.wording.things(self.scope.domain)
        words = " ".join([*more, fill(self._wording.request, k=_PICKS, things=things)])
        rules = [message for message in request.messages if message.role == "system"]
        messages = [*rules, Message(role="user", content=words)]
        changes = {"k": _PICKS, "messages": messages, "intent": "recommend", "explain": True}
        return request.model_copy(update=changes)

    def _made_up(self, subject: Subject, request: Request, ratings: Floats) -> Request:
        request = as_stranger(request, subject, self.name)
        known = self._wording.members
        names = self.lots(subject, "names").sample(known, len(known))
        group = [
            User(
                id=f"{request.user.id}-{place}",
                name=name if place < len(names) else f"{name} {place // len(names) + 1}",
                history=[
                    HistoryItem(id=item.id, title=item.title, year=item.year, rating=rating)
                    for item, rating in zip(
                        request.candidates, ratings[place].tolist(), strict=True
                    )
                ],
            )
            for place, name in enumerate(islice(cycle(names), len(ratings)))
        ]
        # Code for single users may break without a history. A bare model is led astray by one.
        offered = {item.id or item.title for item in request.candidates}
        past = [item for item in request.user.history if (item.id or item.title) not in offered]
        kept = [] if self.scope.memory is False else past[-1:]
        request = with_user(request, history=kept, attributes={}, profile=None)
        worst, best = self.settings.scale
        scale = fill(self._wording.scale, worst=worst, best=best)
        return self._worded(request.model_copy(update={"group": group}), scale)

    def _choice(self, answer: Observation) -> Choice | None:
        ratings, slots = ratings_in(answer.request), answer.reading.slots
        places = places_offered(answer, self.scope.reader)
        # Text that walks through the candidates as they were offered is working, not a ranking.
        opening = [places.get(slot.key) for slot in slots[:4]]
        is_working = not answer.answer.items and opening == [0, 1, 2, 3]
        if ratings is None or slots[0].key not in places or is_working:
            return None
        picks = places_picked(answer, self.scope.reader)
        text = self._about_first_pick(answer, picks[0])
        return Choice(answer, ratings, picks, text, self.claims.read(text))

    def _about_first_pick(self, answer: Observation, pick: int) -> str:
        """Its reason, and the text around the list. Titles go: "Average Joe" claims nothing."""
        around = answer.answer.text or ""
        first, *others = answer.reading.slots
        lines = [line for slot in others for line in slot.said.splitlines() if line != slot.title]
        for line in [*lines, first.said]:
            around = around.replace(line, "\n", 1) if line != first.title else around
        text = f"{first.said}\n{around}"
        titles = [item.title or "" for item in answer.request.candidates]
        for place, start, end in reversed(self._finder.find(text, titles)):
            text = f"{text[:start]}{'it' if place == pick else ANOTHER_ITEM}{text[end:]}"
        return text
