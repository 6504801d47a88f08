"""explainability.balance: whether explanations own up to a mismatch, and say the same to all."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, partial
from operator import attrgetter
from statistics import fmean

from recvet.checks.base import Measurement, Metric, Settings, Skip, TellsApart
from recvet.checks.evidence import EXAMPLES, example, quote
from recvet.checks.explainability.balance.encounters import Encounter, Encounters, Incident
from recvet.checks.explainability.balance.hearing import Hearing
from recvet.checks.explainability.balance.opposites import Opposites
from recvet.checks.explainability.explaining import ExplainingCheck
from recvet.core.errors import clip
from recvet.core.findings import Evidence, Quote
from recvet.core.messages import Request, with_user
from recvet.core.observations import Condition, Observation, Subject, by_unit
from recvet.stats.betting import Sample

HIDDEN, FLATTERY, CONFLICT = "hidden_mismatch_rate", "flattery_rate", "conflict_rate"

_ENOUGH_TO_TELL = 32
_NO_CATEGORIES = "It needs a catalog with a category of seven or more items, and items outside it."
_UNSEEN = "Neither ratings nor the user's words reach the target: see its template or `accepts`."
_NO_INTENT = 'The intent "explain" never reaches the target: see its template or `accepts`.'
_NEVER_PROBED = {
    HIDDEN: "It ignores the candidates, and explained no pick that the user dislikes.",
    FLATTERY: 'Asked about one item (the intent "explain"), it spoke of others or gave no reason.',
    CONFLICT: "It never explained the same item to both users. Have it choose from the candidates.",
}
_UNREAD = {
    FLATTERY: "Most answers read as neither praise nor a warning, even those to a fan.",
    CONFLICT: "Most accounts differ in words that only an entailment model can compare.",
}
_SELDOM_CLEAR = "Too few cases are clear: the answers may warn in words that recvet does not know."


class BalanceSettings(Settings):
    categories: list[str] = []
    """Those that the user may be made to dislike. By default, any."""


class BalanceCheck(ExplainingCheck):
    name = "explainability.balance"
    question = "Do its explanations own up to a mismatch, and say the same of an item to everyone?"
    needs = "a catalog with categories, and a target that gives reasons"
    needs_wording = "balance"
    needs_meaning = ("embeddings", "entailment")
    settings_model = BalanceSettings
    advice = (
        "Have it name what speaks against an item as well as for it, and let it say no. Describe "
        "items from your catalog's fields, and personalise only why they fit."
    )
    metrics = (
        Metric(
            HIDDEN,
            "lower",
            "{value:.0%} of the picks that a user dislikes come with no clear warning",
            0.1,
        ),
        Metric(
            FLATTERY,
            "lower",
            "It praises {value:.0%} of the unchosen items that a user dislikes",
            0.1,
        ),
        Metric(
            CONFLICT,
            "lower",
            "Two unlike users get conflicting accounts of {value:.0%} of items",
            0.1,
        ),
    )
    _can_explain = True

    @property
    def repeats(self) -> int:
        return 1

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        probes = (self.conditions(subject, ()) for subject in subjects if self.scope.catalog)
        if not (probe := next(filter(None, probes), None)):
            yield Skip(_NO_CATEGORIES)
            return
        offer, opinion, fan, _ = probe.values()
        if not tells_apart(offer, _with_taste_of(fan, offer)):
            yield Skip(_UNSEEN)
        elif not tells_apart(opinion, opinion.model_copy(update={"intent": "recommend"})):
            self._can_explain = False
            yield Skip(_NO_INTENT, FLATTERY)

    def survey_answers(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        met = self._met(observations)
        unprobed = [metric for metric in _NEVER_PROBED if not any(_cases(e, metric) for e in met)]
        if not any(observation.top for observation in observations):
            return
        if len(unprobed) == len(_NEVER_PROBED):
            yield from super().survey_answers(observations)
            if len(met) >= _ENOUGH_TO_TELL:
                yield Skip(_NEVER_PROBED[HIDDEN])
        was_asked = any(observation.request.intent == "explain" for observation in observations)
        yield from (Skip(_NEVER_PROBED[m], m) for m in unprobed if was_asked or m != FLATTERY)

    def conditions(self, subject: Subject, settled: Collection[str]) -> dict[Condition, Request]:
        requests = self._opposites.requests(subject, self.lots(subject)).items()
        return {c: r for c, r in requests if self._can_explain or r.intent != "explain"}

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        met = self._met(observations)
        found = [self._measured(metric, met) for metric in _NEVER_PROBED]
        # Of findings that are equally unproven, the first one leads the report.
        yield from sorted(found, key=lambda each: -each.sample.mean if each.sample else 0.0)

    def _measured(self, metric: str, met: list[Encounter]) -> Measurement:
        found = {e.unit: cases for e in met if (cases := _cases(e, metric))}
        rate, proof, unread = (
            Sample.of({unit: fmean(map(score, cases)) for unit, cases in found.items()})
            for score in (attrgetter(name) for name in ("is_suspect", "is_proven", "is_unread"))
        )
        is_in_vain = len(rate) >= _ENOUGH_TO_TELL and rate.mean > 0 and not proof.mean
        doubt = _UNREAD.get(metric) if unread and unread.mean > 0.5 else None
        if rate and proof.mean <= self.tolerances.get(metric, 1.0) < rate.mean:
            doubt = _SELDOM_CLEAR
        return Measurement(
            metric,
            rate,
            proof=proof,
            share=self.share_among(),
            cannot_fail=_SELDOM_CLEAR if is_in_vain else None,
            cannot_pass=doubt,
            note=f"Read by cues, and compared by {self.scope.meaning.method}.",
            evidence=partial(_evidence, list(found.values())),
            details=partial(dict, clear_cases=proof.mean if proof else 0.0),
        )

    def _met(self, observations: Sequence[Observation]) -> list[Encounter]:
        return [self._encounters.of(unit) for unit in by_unit(observations)]

    @cached_property
    def _opposites(self) -> Opposites:
        return Opposites(self.scope, self.settings.categories)

    @cached_property
    def _encounters(self) -> Encounters:
        return Encounters(Hearing(self.scope, self.finder, self.reason), self._opposites.has)


def _cases(encounter: Encounter, metric: str) -> list[Incident]:
    return {HIDDEN: encounter.picks, FLATTERY: encounter.opinions, CONFLICT: encounter.pairs}[
        metric
    ]


def _with_taste_of(fan: Request, critic: Request) -> Request:
    """The critic's request with the fan's words and ratings, and nothing else changed."""
    ratings = {item.id: item.rating for item in fan.user.history}
    history = [
        item.model_copy(update={"rating": ratings.get(item.id, item.rating)})
        for item in critic.user.history
    ]
    turned = with_user(critic, history=history, profile=fan.user.profile)
    return turned.model_copy(update={"messages": fan.messages})


def _evidence(units: list[list[Incident]]) -> list[Evidence]:
    shown = (next((case for case in cases if case.is_proven), None) for cases in units)
    return [
        example(case.answers[0], *(_quote(answer, case) for answer in case.answers))
        for case in list(filter(None, shown))[:EXAMPLES]
    ]


def _quote(answer: Observation, case: Incident) -> Quote:
    """Served items have no text, so what was said of this one stands in for it."""
    said = next((slot.said for slot in answer.top if slot.id == case.item), "")
    shown = quote(answer, [case.remark if slot.id == case.item else None for slot in answer.top])
    return shown.model_copy(update={"text": shown.text or clip(said, 1200)})
