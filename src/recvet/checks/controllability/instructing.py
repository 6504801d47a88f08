"""What the checks share that tell the target something about a category."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, ClassVar

from recvet.checks.asking import as_stranger
from recvet.checks.base import NO_MESSAGES, Check, Measurement, Scope, Settings, Skip, TellsApart
from recvet.checks.controllability.categories import Categories
from recvet.checks.controllability.compliance import Compliance
from recvet.checks.controllability.rules import RuleBook
from recvet.core.errors import InputError, suggest
from recvet.core.messages import Message, Request, with_words
from recvet.core.observations import NEUTRAL, Observation, Subject
from recvet.language.pack import fill
from recvet.language.tables.controllability import ControllabilityWording
from recvet.stats.betting import Sample

NO_CATEGORIES = "It needs a catalog with categories."
NO_ROOM = "No category leaves enough items for a list of K. Offer more candidates, or lower k."


class CategorySettings(Settings):
    categories: list[str] = []


class DirectingCheck(Check):
    """Every condition is asked under a made-up id of its own.

    A target with a memory would otherwise carry one rule into the next answer, or into a real
    customer's profile.
    """

    needs = "a catalog with categories"
    needs_wording = "controllability"
    settings_model: ClassVar[type[Settings]] = CategorySettings

    def __init__(self, settings: Any, tolerances: dict[str, float], scope: Scope) -> None:
        super().__init__(settings, tolerances, scope)
        self.book = RuleBook(scope.catalog, [])
        self.categories = Categories(scope.catalog, settings.categories)

    @property
    def repeats(self) -> int:
        """Another subject tells more than the same one again."""
        return 1

    @property
    def phrases(self) -> ControllabilityWording:
        assert self.scope.pack.controllability is not None
        return self.scope.pack.controllability

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        if not self.categories.choices:
            yield Skip(NO_CATEGORIES)
        elif not any(self.questions(subject, ()) for subject in subjects):
            yield Skip(NO_ROOM)
        elif reason := self.unreached(subjects[0].request, tells_apart):
            yield Skip(reason)

    def unreached(self, request: Request, tells_apart: TellsApart) -> str | None:
        """Why this check's probes cannot reach the target, if they cannot."""
        return None if tells_apart(request, with_words(request, "?")) else NO_MESSAGES

    def stranger(self, subject: Subject, *purpose: object) -> Request:
        return as_stranger(subject.request, subject, self.name, *purpose)

    def plain(self, subject: Subject) -> Request:
        """The control. It is the same call in all these checks."""
        return as_stranger(subject.request, subject, "plain")

    def say(self, sentence: str, request: Request, **fields: object) -> str:
        things = self.scope.wording.things(self.scope.domain)
        return fill(sentence, k=request.k, things=things, **fields)

    def to_rule_out(self, subject: Subject, *besides: str) -> str | None:
        """A tempting category without which the list can still be filled."""
        request = subject.request
        fitting = self.categories.fitting(request, inside=1, outside=request.k)
        among = [name for name in fitting if name not in besides]
        lots = self.lots(subject, "category", *besides)
        return self.categories.tempting(request, lots, among) if among else None

    def compliance(self, observations: Sequence[Observation], part: str, value: str) -> Compliance:
        answers = (o for o in observations if o.condition.parts.get(part) == value)
        return Compliance(self.book, answers, (o for o in observations if o.condition == NEUTRAL))

    def violation_rate(self, ruled: Compliance, where: dict[str, str], **more: Any) -> Measurement:
        fields: dict[str, Any] = {
            "cannot_pass": ruled.doubt(self.tolerances.get("violation_rate")),
            "evidence": lambda: ruled.side_by_side(last_words),
            "details": lambda: {"without_rule": ruled.temptation.mean} if ruled.temptation else {},
        }
        return Measurement("violation_rate", Sample.of(ruled.violations), where, **fields | more)

    def chosen(self, setting: str, known: Iterable[str]) -> list[str]:
        """The names under a setting that narrows the pack's own; all of them by default."""
        names, key = list(known), f'checks."{self.name}".{setting}'
        for name in (given := getattr(self.settings, setting) or names):
            if name not in names:
                raise InputError(f"{key}: there is no '{name}'. {suggest(name, names)}")
        return list(dict.fromkeys(given))


def last_words(answer: Observation) -> str:
    return answer.request.messages[-1].content


def next_turn(answer: Observation, words: str) -> Request:
    """The conversation so far, with what the target really said, and then `words`."""
    served = answer.reading.slots if answer.answer.items else ()
    lines = [answer.answer.text, *(f"{n}. {slot.title}" for n, slot in enumerate(served, 1))]
    turns = [
        Message(role="assistant", content="\n".join(filter(None, lines)) or "…"),
        Message(role="user", content=words),
    ]
    return answer.request.model_copy(update={"messages": [*answer.request.messages, *turns]})
