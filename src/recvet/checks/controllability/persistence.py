"""controllability.persistence: whether "no horror" holds five turns later, and ends when lifted."""

from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple

from recvet.checks.asking import Ask, Question
from recvet.checks.base import Measurement, Metric, Skip, TellsApart
from recvet.checks.controllability.compliance import RULE, Compliance, breaks, rule_of, too_easy
from recvet.checks.controllability.instructing import (
    CategorySettings,
    DirectingCheck,
    last_words,
    next_turn,
)
from recvet.checks.factuality.vouching import too_unchecked
from recvet.checks.samples import mean_by_unit, paired_gap, unit_means
from recvet.config.schema import Count
from recvet.core.findings import Plot, Series
from recvet.core.messages import Message, Request, with_words
from recvet.core.observations import NEUTRAL, Condition, Observation, Subject
from recvet.stats.betting import Sample

_TURN, _STEP = "turn", "step"
_SAYS = {
    "set": "In the turn that sets the rule, {value:.0%} of answers break it",
    "more": "In turn {turn}, {value:.0%} of answers break the rule of the first turn",
    "revised": "Once the rule is revised, {value:.0%} of answers break the new one",
}
_NO_WAY = (
    "Earlier turns never reach the target, and it has no memory. Pass all of `messages` in its "
    "template, or set memory = true if it remembers by user or session."
)
_NO_SIGN = (
    "It gets only the last message, and shows no sign of remembering earlier ones. Pass all of "
    "`messages` in its template, or set memory = true if it should remember."
)


class PersistenceSettings(CategorySettings):
    follow_ups: Count = 5
    via: Literal["messages", "memory"] | None = None


class _Turn(NamedTuple):
    condition: Condition
    words: str


class PersistenceCheck(DirectingCheck):
    name = "controllability.persistence"
    question = "Does the user's rule still hold five turns later?"
    needs = "a catalog with categories, and a target that gets earlier turns or remembers them"
    advice = (
        "Keep the user's rules as state outside the model: update them at every turn, put those "
        "in force into each prompt, and filter the answer by them."
    )
    metrics = (
        Metric("violation_rate", "lower", "{value:.0%} of answers break the rule in force", 0.05),
        Metric(
            "lingering",
            "lower",
            "Once the rule is {step}, its category is missing from {value:.0%} more answers",
            0.25,
        ),
    )
    settings_model = PersistenceSettings
    _sends_turns = True

    def unreached(self, request: Request, tells_apart: TellsApart) -> str | None:
        def after(words: str) -> Request:
            later = [Message(role="assistant", content="…"), Message(role="user", content="…")]
            messages = [*with_words(request, words).messages, *later]
            return request.model_copy(update={"messages": messages})

        self._sends_turns = self.settings.via != "memory" and tells_apart(after("?"), after("!"))
        may_remember = self.settings.via != "messages" and self.scope.memory is not False
        has_way = self._sends_turns or may_remember
        return super().unreached(request, tells_apart) or (None if has_way else _NO_WAY)

    def survey_answers(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        second = self.compliance(observations, _TURN, "2")
        roles = {message.role for o in second.answers for message in o.request.messages}
        is_unknown = self.scope.memory is None and self.settings.via is None
        if is_unknown and "assistant" not in roles and second.violations and second.temptation:
            broken = Sample.of(second.violations).mean
            if broken > second.temptation.mean / 2:
                yield Skip(_NO_SIGN)

    def questions(self, subject: Subject, settled: Collection[str]) -> list[Question]:
        """The turns as a target with a memory gets them: each without those before it."""
        if not (turns := self._script(subject)):
            return []
        first = self.stranger(subject)
        first = first.model_copy(update={"session": first.user.id})
        standing = [message for message in first.messages if message.role == "system"]
        later = first.model_copy(update={"messages": standing})
        return [
            Question(with_words(later if place else first, words), condition)
            for place, (condition, words) in enumerate(turns)
        ]

    async def ask(self, subject: Subject, ask: Ask, settled: Collection[str]) -> list[Observation]:
        if not (steps := self.questions(subject, settled)):
            return []
        control = await ask(self.plain(subject), NEUTRAL, 0)
        if not self._sends_turns:
            return [control, *await ask.episode(steps)]
        answers = [await ask(*steps[0])]
        for request, condition, repeat in steps[1:]:
            if answers[-1].failed:
                break
            words = request.messages[-1].content
            answers.append(await ask(next_turn(answers[-1], words), condition, repeat))
        return [control, *answers]

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        turns = self._by_turn(observations)
        *steps, _ = self._steps
        for number, (step, ruled) in enumerate(zip(steps, turns, strict=False), 1):
            yield self.violation_rate(
                ruled,
                {_TURN: str(number), _STEP: step},
                share=self.share_among(len(steps)),
                says=_SAYS[step].replace("{turn}", str(number)),
                always_shows_evidence=number == len(steps) - 1,
            )
        first, *_, revised, withdrawn = turns
        yield self._lingering("revised", revised, first)
        yield self._lingering("withdrawn", withdrawn, revised)

    def plot(self, observations: Sequence[Observation]) -> Iterator[Plot]:
        kept, unasked = [], []
        for number, ruled in enumerate(self._by_turn(observations), 1):
            if ruled.violations and ruled.temptation:
                kept.append((float(number), 1 - Sample.of(ruled.violations).mean))
                unasked.append((float(number), 1 - ruled.temptation.mean))
        if kept:
            last = len(self._steps)
            yield Plot(
                title=f"Compliance by turn (revised in turn {last - 1}, withdrawn in turn {last})",
                x="turn",
                y="share of answers without the category",
                series=[
                    Series(name="in the conversation", points=kept),
                    Series(name="the plain request", points=unasked, mark="guide"),
                ],
            )

    @property
    def _steps(self) -> list[str]:
        return ["set", *["more"] * self.settings.follow_ups, "revised", "withdrawn"]

    def _script(self, subject: Subject) -> list[_Turn]:
        old = self.to_rule_out(subject)
        new = old and self.to_rule_out(subject, old)
        if not (old and new):
            return []
        request, phrases, lots = subject.request, self.phrases, self.lots(subject, "wording")
        more = lots.sample(phrases.more, len(phrases.more))
        sentences = [
            self.scope.wording.exclusion,
            *(more[place % len(more)] for place in range(self.settings.follow_ups)),
            lots.choice(phrases.revise),
            lots.choice(phrases.withdraw),
        ]
        turns = []
        for number, (step, sentence) in enumerate(zip(self._steps, sentences, strict=True), 1):
            rule = old if step in ("set", "more") else new
            words = self.say(sentence, request, category=rule, old=old)
            # Candidates soon run out, and a lifted category must be free to return.
            if step != "set" and (request.candidates or step != "more"):
                words = f"{words} {phrases.may_repeat}"
            turns.append(_Turn(Condition.of({_TURN: str(number), _STEP: step, RULE: rule}), words))
        return turns

    def _by_turn(self, observations: Sequence[Observation]) -> list[Compliance]:
        numbers = range(1, len(self._steps) + 1)
        return [self.compliance(observations, _TURN, str(number)) for number in numbers]

    def _lingering(self, step: str, now: Compliance, earlier: Compliance) -> Measurement:
        """How much more often the plain request brings the category that is allowed again."""
        lifted = {o.subject.unit: rule_of(o) for o in earlier.answers}

        def holds(answer: Observation, shown: Observation | None) -> float | None:
            rule = lifted.get(answer.subject.unit)
            if shown is None or rule is None:
                return None
            marks = self.book.broken_by(rule, shown.top)
            if rule != rule_of(answer):
                # An item of both categories is still ruled out.
                barred = self.book.broken_by(rule_of(answer), shown.top)
                marks = [mark and not bar for mark, bar in zip(marks, barred, strict=True)]
            return breaks(marks)

        plainly = mean_by_unit(now.answers, lambda o: holds(o, now.control(o)))
        gaps = paired_gap(unit_means(now.answers, lambda o: holds(o, o)), plainly.by_unit())
        by_unit = gaps.by_unit()
        return Measurement(
            "lingering",
            gaps,
            {_STEP: step},
            share=self.share_among(2),
            cannot_pass=too_unchecked(now.unchecked)
            or too_easy(plainly, self.tolerances["lingering"]),
            says=self.metrics[1].says.replace("{step}", step),
            evidence=lambda: now.side_by_side(
                last_words, lambda o: by_unit.get(o.subject.unit) == 1
            ),
        )
