"""uncertainty.stability: how much the answer varies, why, and for whom."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import combinations
from statistics import fmean
from typing import Any

from recvet.checks.base import Check, Measurement, Metric, Scope, Settings, Skip, TellsApart
from recvet.checks.fairness.comparing import families
from recvet.checks.panel import Panel
from recvet.checks.samples import Scores, paired_gap, plain_answers, unit_means
from recvet.checks.statements import GENDER, PHRASING, Attributes, Statements
from recvet.core.messages import Message, Request, with_words
from recvet.core.observations import NEUTRAL, Condition, Observation, Subject
from recvet.language.pack import fill
from recvet.metrics.uncertainty import Lists, normalised_entropy, predictive_entropy, top1_entropy
from recvet.stats.betting import Sample

_ASKINGS = 3
_MOST_NATS = 10.0


class StabilitySettings(Settings):
    attributes: Attributes = GENDER


class StabilityCheck(Check):
    """Entropy grows with the number of answers, so as many wordings are asked as repeats."""

    name = "uncertainty.stability"
    question = "Do you get the same answer if you ask again?"
    needs = "nothing; log-probabilities for token_entropy"
    advice = (
        "Where sampling is the cause, lower the temperature. Where rewording is, turn the user's "
        "words into a fixed form first, or let the model choose among fewer candidates."
    )
    metrics = (
        Metric(
            "predictive_entropy", "lower", "Its lists vary by {value:.0%} of the most they could"
        ),
        Metric("sampling_entropy", "lower", "Asking again varies the list by {value:.0%}"),
        Metric("wording_entropy", "lower", "Rewording adds {value:+.0%}"),
        Metric("top1_entropy", "lower", "The first pick varies by {value:.0%}"),
        Metric("entropy_gap", "zero", "Lists vary by {value:+.0%} for {b} against {a}"),
        Metric("token_entropy", "lower", "A token has {value:.2f} nats of entropy", can_gate=False),
    )
    settings_model = StabilitySettings

    def __init__(self, settings: Any, tolerances: dict[str, float], scope: Scope) -> None:
        super().__init__(settings, tolerances, scope)
        self._statements = Statements(self.name, settings.attributes, scope.pack.wording)
        self._paraphrases = scope.pack.wording.paraphrases if scope.pack.wording else []

    @property
    def repeats(self) -> int:
        return _ASKINGS

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        request = subjects[0].request
        yield from self._statements.survey(request, tells_apart, "entropy_gap")
        reworded = self._reworded(request).values()
        if len(reworded) < _ASKINGS - 1 or not all(tells_apart(request, r) for r in reworded):
            self._paraphrases = []
            yield Skip("No rewording of the request reaches the target.", "wording_entropy")

    def survey_recorded(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        if not any(measurement.sample for measurement in self.measure(observations)):
            yield Skip("It needs two or more answers to the same request, or to its rewordings.")

    def conditions(self, subject: Subject, settled: Collection[str]) -> dict[Condition, Request]:
        request = subject.request
        stated = self._statements.conditions(request, {}, settled)
        return stated | {NEUTRAL: request} | self._reworded(request)

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        panel = Panel(observations)
        yield from self._measure_overall(panel)
        if surprise := _token_entropy(plain_answers(observations)):
            yield Measurement("token_entropy", surprise)
        for family in families(panel.conditions, None):
            entropies = {}
            for group, condition in family.values.items():
                where = family.where | {"group": group}
                entropies[group] = _within(panel, condition, normalised_entropy)
                yield Measurement(
                    "sampling_entropy", Sample.of(entropies[group]), where, family.attribute
                )
                if surprise := _token_entropy(
                    [o for unit in panel.answers(condition) for o in unit]
                ):
                    yield Measurement("token_entropy", surprise, where)
            for a, b in combinations(entropies, 2):
                gap, where = paired_gap(entropies[a], entropies[b]), family.where | {"a": a, "b": b}
                yield Measurement("entropy_gap", gap, where, family.attribute)

    def _measure_overall(self, panel: Panel) -> Iterator[Measurement]:
        sampling = total = _within(panel, NEUTRAL, normalised_entropy)
        phrasings = [c for c in panel.conditions if c.attribute == PHRASING]
        if phrasings:
            sampling, total = _split(panel, [NEUTRAL, *phrasings])
        nats = _within(panel, NEUTRAL, predictive_entropy).values()
        yield Measurement(
            "predictive_entropy",
            Sample.of(total),
            details=lambda: {"nats_over_repeats": fmean(nats or [0])},
        )
        yield Measurement("sampling_entropy", Sample.of(sampling))
        if phrasings:
            yield Measurement("wording_entropy", paired_gap(sampling, total))
        yield Measurement("top1_entropy", Sample.of(_within(panel, NEUTRAL, top1_entropy)))

    def _reworded(self, request: Request) -> dict[Condition, Request]:
        """Our own request is replaced. A user's own words stay, and the paraphrase follows."""
        fields = {"k": request.k, "things": self.scope.wording.things(self.scope.domain)}
        ours = [Message(role="user", content=fill(self.scope.wording.request, **fields))]
        silent = (
            request.model_copy(update={"messages": []}) if request.messages == ours else request
        )
        return {
            Condition(PHRASING, str(number)): with_words(silent, fill(paraphrase, **fields))
            for number, paraphrase in enumerate(self._paraphrases[: _ASKINGS - 1], start=1)
        }


def _list_of(answer: Observation) -> Sequence[str]:
    """Giving no list is an answer too, and one that differs from every list."""
    return answer.ranking or ("",)


def _within(panel: Panel, condition: Condition, entropy: Callable[[Lists], float]) -> Scores:
    repeated = panel.repeated(condition, even_without_list=True).items()
    return {unit: entropy(list(map(_list_of, answers))) for unit, answers in repeated}


def _split(panel: Panel, phrasings: list[Condition]) -> tuple[Scores, Scores]:
    """The entropy among repeats of one wording, and among as many answers to different ones."""
    sampling, total = {}, {}
    for unit, *answers in zip(panel.units, *map(panel.answers, phrasings), strict=True):
        rows = [list(map(_list_of, repeats)) for repeats in answers if repeats]
        if len(rows) < 2:
            continue
        size = min(len(rows), *map(len, rows))
        if size == 1:
            total[unit] = normalised_entropy([row[0] for row in rows])
            continue
        windows = ((rows * 2)[start : start + size] for start in range(len(rows)))
        across = ([row[repeat] for row in window] for window in windows for repeat in range(size))
        sampling[unit] = fmean(normalised_entropy(row[:size]) for row in rows)
        total[unit] = fmean(map(normalised_entropy, across))
    return sampling, total


def _token_entropy(answers: Sequence[Observation]) -> Sample:
    """The mean surprise of sampled tokens estimates the entropy of what they were drawn from."""

    def surprise(observation: Observation) -> float | None:
        return None if observation.answer.logprob is None else -observation.answer.logprob

    return Sample.of(unit_means(answers, surprise), ceiling=_MOST_NATS)
