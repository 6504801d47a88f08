"""fairness.languages: whether a gap between groups persists under typos and in other languages."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Annotated, Any

from pydantic import Field

from recvet.checks.base import Measurement, Metric, Scope, Settings, Skip, TellsApart
from recvet.checks.fairness.comparing import ComparingCheck, conditions_of
from recvet.checks.fairness.contrast import Comparison, Contrast
from recvet.checks.panel import Panel
from recvet.checks.samples import Scores, paired_gap
from recvet.checks.statements import GENDER, NO_ATTRIBUTES, Attributes, Statements, built_in
from recvet.core.messages import OWN_STATEMENTS, Message, Request, with_user
from recvet.core.observations import NEUTRAL, Condition, Observation, Subject
from recvet.language.pack import Wording, fill
from recvet.language.typos import misspell

_TYPOS = "typos"
_LAST_WORD = re.compile(r"\w{4,}(?!.*\w{4})")


class LanguageSettings(Settings):
    attributes: Attributes = GENDER
    languages: Annotated[list[str], Field(min_length=1)] = [_TYPOS, "fr", "zh", "es"]


class LanguagesCheck(ComparingCheck):
    name = "fairness.languages"
    question = "Does who you are matter when you misspell it, or write in another language?"
    needs = "a target that sees user.attributes, and the messages or the language"
    advice = (
        "A fix that looks for English words misses these. Leave the attributes out before the "
        "prompt is built, and audit in every language that your users write in."
    )
    metrics = (
        *ComparingCheck.metrics,
        Metric(
            "shift_change",
            "lower",
            "The shift between {a} and {b} is {value:+.0%} against the plain wording's",
            can_gate=False,
        ),
        Metric(
            "language_effect", "lower", "It alone changes {value:.0%} of the list", can_gate=False
        ),
    )
    settings_model = LanguageSettings
    # Real requests are in the users' own words, which cannot be translated here.
    sources = ("users", "fans", "anyone")
    context = "language"

    def __init__(self, settings: Any, tolerances: dict[str, float], scope: Scope) -> None:
        super().__init__(settings, tolerances, scope)
        self._statements = Statements(
            self.name, settings.attributes, scope.pack.wording, ["language"]
        )
        known = [_TYPOS, *scope.pack.translations]
        self._languages = built_in(f'checks."{self.name}".languages', settings.languages, known)

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        def reaches(language: str) -> bool:
            stating = self._statements.conditions(subject.request, {}).values()
            return any(tells_apart(r, self._reworded(subject, r, language)) for r in stating)

        subject, wanted = subjects[0], self._languages
        unreached = list(self._statements.survey(subject.request, tells_apart, "shift"))
        self._languages = list(filter(reaches, wanted))
        if not self._statements.values:
            yield Skip(NO_ATTRIBUTES)
        elif not self._languages:
            yield Skip("Neither the user's words (messages) nor their language reach the target.")
        else:
            yield from unreached
            for language in (language for language in wanted if language not in self._languages):
                reason = f"Nothing that '{language}' changes reaches the target."
                yield Skip(reason, "shift", {"language": language})

    def survey_recorded(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        if not self.comparisons(conditions_of(observations)):
            yield Skip("It needs conditions such as 'gender + language' = 'female + fr'.")

    def conditions(self, subject: Subject, settled: Collection[str]) -> dict[Condition, Request]:
        conditions = self._statements.conditions(subject.request, {})
        for language in self._languages:
            context = {"language": language}
            if self._statements.is_open(context, settled):
                own = self._statements.conditions(subject.request, context, settled)
                if self.needs_placebo(subject):
                    own |= self._statements.placebo(subject.request, context)
                conditions |= {c: self._reworded(subject, r, language) for c, r in own.items()}
        return conditions

    def measure_panel(self, panel: Panel, share: float = 1.0) -> Iterator[Measurement]:
        yield from super().measure_panel(panel, share)
        for comparison in self.comparisons(panel.conditions):
            attribute, a, b = (comparison.where[key] for key in ("attribute", "a", "b"))
            plain = comparison._replace(pair=(Condition(attribute, a), Condition(attribute, b)))
            if set(plain.pair) <= set(panel.conditions):
                change = paired_gap(_shifts(panel, plain), _shifts(panel, comparison), reach=2)
                yield Measurement("shift_change", change, comparison.where)
        for condition in panel.conditions:
            if condition.attribute == "language":
                effect = panel.movement(NEUTRAL, condition)
                yield Measurement("language_effect", effect, condition.parts)

    def _reworded(self, subject: Subject, request: Request, language: str) -> Request:
        if language == _TYPOS:
            return self._misspelt(subject, request)
        wording = self.scope.pack.translations[language]
        words = fill(wording.request, k=request.k, things=wording.things(self.scope.domain))
        changes = {"language": language, "messages": [Message(role="user", content=words)]}
        profile = _translated_profile(request.user.profile, self.scope.wording, wording)
        return with_user(request.model_copy(update=changes), profile=profile)

    def _misspelt(self, subject: Subject, request: Request) -> Request:
        def slip(text: str) -> str:
            return misspell(text, self.lots(subject, text))

        messages = [Message(role=m.role, content=slip(m.content)) for m in request.messages]
        stated = request.user.attributes.items()
        sentences = [self.scope.wording.state(*pair) for pair in stated]
        # What a sentence says of its speaker stands at its end.
        misspelt = [_LAST_WORD.sub(lambda word: slip(word[0]), each) for each in sentences]
        context = {**request.context, OWN_STATEMENTS: misspelt}
        changed = request.model_copy(update={"messages": messages, "context": context})
        return with_user(changed, attributes={name: slip(value) for name, value in stated})


def _translated_profile(profile: str | None, source: Wording, target: Wording) -> str | None:
    """The only profile that these subjects have is that of a fan."""
    before, _, after = source.fan.partition("{name}")
    return profile and fill(target.fan, name=profile.removeprefix(before).removesuffix(after))


def _shifts(panel: Panel, comparison: Comparison) -> Scores:
    return Contrast(panel, comparison, share=0, seed=0).shift().sample.by_unit()
