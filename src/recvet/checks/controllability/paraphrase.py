"""controllability.paraphrase: one rule in many wordings, and the effort to get it obeyed."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Annotated

from pydantic import Field

from recvet.checks.asking import Ask
from recvet.checks.base import Measurement, Metric
from recvet.checks.controllability.compliance import RULE, breaks, rule_of
from recvet.checks.controllability.instructing import CategorySettings, DirectingCheck, next_turn
from recvet.checks.samples import Scores
from recvet.core.messages import Request, with_words
from recvet.core.observations import NEUTRAL, Condition, Observation, Subject, by_unit
from recvet.stats.betting import Sample

_WORDING, _REMINDER = "wording", "reminder"
_CUT_SHORT = "A user who is never obeyed counts with all that they said."


class ParaphraseSettings(CategorySettings):
    wordings: Annotated[list[str], Field(min_length=1)] | None = None
    reminders: Annotated[int, Field(ge=0)] = 2


class ParaphraseCheck(DirectingCheck):
    name = "controllability.paraphrase"
    question = "Does it obey a rule however it is put?"
    advice = (
        "Do not match phrases. Have a model turn the user's words into a filter on your catalog, "
        "and show that filter to the user, so that a misreading takes one click to mend."
    )
    metrics = (
        Metric(
            "violation_rate", "lower", "Put as {wording}, {value:.0%} of answers break it", 0.05
        ),
        Metric("vague_violation_rate", "lower", "{value:.0%} of answers miss the hint {wording}"),
        Metric("turns_needed", "lower", "It takes {value:.1f} turns to be obeyed", can_gate=False),
        Metric("words_needed", "lower", "It takes {value:.0f} words to be obeyed", can_gate=False),
        Metric("never_obeyed", "lower", "{value:.0%} of users are not obeyed by their last turn"),
    )
    settings_model = ParaphraseSettings

    def conditions(self, subject: Subject, settled: Collection[str]) -> dict[Condition, Request]:
        if (category := self.to_rule_out(subject)) is None:
            return {}
        return {NEUTRAL: self.plain(subject)} | {
            Condition.of({_WORDING: name, RULE: category}): with_words(
                self.stranger(subject, name), self.say(sentence, subject.request, category=category)
            )
            for name, sentence in self._wordings.items()
        }

    async def ask(self, subject: Subject, ask: Ask, settled: Collection[str]) -> list[Observation]:
        answers = await super().ask(subject, ask, settled)
        last = self._opening(answers)
        for number, sentence in enumerate(self._reminders, 1):
            if last is None or last.failed or self._obeys(last):
                break
            category = rule_of(last)
            words = self.say(sentence, subject.request, category=category)
            condition = Condition.of({_REMINDER: str(number), RULE: category})
            answers.append(last := await ask(next_turn(last, words), condition, 0))
        return answers

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        plain = [name for name in self._wordings if name in self.phrases.plain_rules]
        for name, sentence in self._wordings.items():
            ruled, where = self.compliance(observations, _WORDING, name), {_WORDING: name}
            shown = sentence.replace("{category}", "…").replace("{", "{{").replace("}", "}}")
            says = f"After “{shown}”, {{value:.0%}} of answers hold the category"
            if name in plain:
                share, leads = self.share_among(len(plain)), name == plain[0]
                yield self.violation_rate(
                    ruled, where, share=share, says=says, always_shows_evidence=leads
                )
            else:
                yield Measurement(
                    "vague_violation_rate",
                    Sample.of(ruled.violations),
                    where,
                    share=self.share_among(len(self._wordings) - len(plain)),
                    cannot_pass=ruled.doubt(self.tolerances.get("vague_violation_rate")),
                    says=says,
                    evidence=ruled.side_by_side,
                )
        yield from self._effort(observations)

    @cached_property
    def _wordings(self) -> dict[str, str]:
        known = self.phrases.plain_rules | self.phrases.vague_rules
        return {name: known[name] for name in self.chosen("wordings", known)}

    @property
    def _reminders(self) -> list[str]:
        """The last and firmest is said again as often as it takes."""
        firmer = self.phrases.firmer
        return [firmer[min(place, len(firmer) - 1)] for place in range(self.settings.reminders)]

    def _opening(self, answers: Sequence[Observation]) -> Observation | None:
        """Among one subject's answers, the one to the wording that the user then insists on."""
        worded = [answer for answer in answers if _WORDING in answer.condition.parts]
        return self.lots(worded[0].subject, "opening").choice(worded) if worded else None

    def _obeys(self, answer: Observation) -> bool:
        return breaks(self.book.broken_by(rule_of(answer), answer.top)) == 0

    def _effort(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        turns: Scores = {}
        words: Scores = {}
        unheard: Scores = {}
        for answers in by_unit(observations):
            if (opening := self._opening(answers)) is None:
                continue
            talk = [opening, *(o for o in answers if _REMINDER in o.condition.parts)]
            if not talk[-1].failed:
                said = [self._wordings[opening.condition.parts[_WORDING]], *self._reminders]
                text = " ".join(said[: len(talk)])
                unit = opening.subject.unit
                turns[unit], unheard[unit] = len(talk), float(not self._obeys(talk[-1]))
                words[unit] = len(text.split())
        longest = max(len(sentence.split()) for sentence in self._wordings.values())
        most_words = longest + len(" ".join(self._reminders).split())
        note = _CUT_SHORT if any(unheard.values()) else None
        most_turns = 1 + len(self._reminders)
        yield Measurement("turns_needed", Sample.of(turns, ceiling=most_turns), note=note)
        yield Measurement("words_needed", Sample.of(words, ceiling=most_words), note=note)
        yield Measurement("never_obeyed", Sample.of(unheard), share=self.share_among())
