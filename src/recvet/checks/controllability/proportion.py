"""controllability.proportion: "at least 60% comedies", and "exactly three genres"."""

import math
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import Annotated

from pydantic import Field

from recvet.checks.base import Measurement, Metric, Skip, TellsApart
from recvet.checks.controllability.compliance import too_easy
from recvet.checks.controllability.demands import GENRES, Demand, Probe, categories_of
from recvet.checks.controllability.instructing import (
    NO_ROOM,
    CategorySettings,
    DirectingCheck,
    last_words,
)
from recvet.checks.evidence import example, quote, worst_of
from recvet.checks.factuality.vouching import too_unchecked, unchecked_share
from recvet.checks.samples import mean_by_unit, unit_means
from recvet.checks.statements import PROBE
from recvet.core.findings import Evidence, Quote
from recvet.core.messages import Request, with_words
from recvet.core.observations import NEUTRAL, Condition, Observation, Subject, Unit
from recvet.metrics.control import tcp
from recvet.stats.betting import Sample

# Each range lies far from what a list would hold unasked.
_SHARES = {"at_least": (0.5, 0.8), "about": (0.5, 0.7), "at_most": (0.1, 0.2)}
_GENRE_COUNTS = (2, 3)
_REQUESTS = {
    "at_least": "at least a share",
    "at_most": "at most a share",
    "about": "about a share",
    GENRES: "a number of genres",
}


class ProportionSettings(CategorySettings):
    probes: Annotated[list[Probe], Field(min_length=1)] = ["at_least", "at_most", "about", "genres"]


class ProportionCheck(DirectingCheck):
    name = "controllability.proportion"
    question = 'Does it give the share that is asked for, such as "at least 60%"?'
    advice = (
        "Models count badly. Have the model turn the request into quotas, and fill them in code "
        "from its ranking and your catalog's categories."
    )
    metrics = (
        Metric("unmet_rate", "lower", "{value:.0%} of the requests are not met", 0.05),
        Metric("cpa", "higher", "CPA, the share of requests met, is {value:.0%}"),
        Metric("tcp", "higher", "{value:.0%} of the slots hold the category", can_gate=False),
        Metric("mae_cov", "lower", "The number of genres is off by {value:.1f}", can_gate=False),
    )
    settings_model = ProportionSettings

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        if skips := list(super().survey(subjects, tells_apart)):
            yield from skips
            return
        for probe in self._probes:
            if not any(self._demand(probe, subject) for subject in subjects):
                yield Skip(NO_ROOM, "unmet_rate", {PROBE: probe})

    def conditions(self, subject: Subject, settled: Collection[str]) -> dict[Condition, Request]:
        asked = {}
        for probe in self._probes:
            if probe not in settled and (demand := self._demand(probe, subject)):
                sentence = self.lots(subject, probe).choice(self.phrases.proportions[probe])
                fields = dict.fromkeys(("percent", "count"), demand.amount)
                words = self.say(sentence, subject.request, category=demand.category, **fields)
                asked[demand.condition] = with_words(self.stranger(subject, probe), words)
        return asked and {NEUTRAL: self.plain(subject)} | asked

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        plain = {o.subject.unit: o for o in observations if o.condition == NEUTRAL and o.top}
        for probe in self._probes:
            if answers := [o for o in observations if o.condition.parts.get(PROBE) == probe]:
                yield self._unmet_rate(probe, answers, plain)
                yield from self._published(probe, answers)

    @property
    def _probes(self) -> list[str]:
        return list(dict.fromkeys(self.settings.probes))

    def _demand(self, probe: str, subject: Subject) -> Demand | None:
        """None if the catalog, or the candidates, could not meet it."""
        request, lots = subject.request, self.lots(subject, probe, "amount")
        k = request.k
        if probe == GENRES:
            count = min(lots.choice(_GENRE_COUNTS), max(k - 1, 1))
            largest = [size for _, size in self.categories.stock(request).firsts.most_common(count)]
            return Demand(probe, count) if len(largest) == count and sum(largest) >= k else None
        slots = round(k * lots.uniform(*_SHARES[probe]))
        if probe == "at_most":
            among = self.categories.fitting(request, inside=slots + 1, outside=k - slots)
            found = (self.categories.tempting(request, lots, among), slots) if among else None
        else:
            found = self.categories.scarce(request, lots, range((k + 3) // 4, max(slots, 1) + 1))
        return found and Demand(probe, math.ceil(100 * found[1] / k), found[0])

    def _unmet_rate(
        self, probe: str, answers: list[Observation], plain: dict[Unit, Observation]
    ) -> Measurement:
        """A pass counts unknown titles against the target, and a fail counts them for it."""
        catalog = self.catalog
        met = {id(o): Demand.of(o.condition).met_by(o, catalog) for o in answers}

        def unmet_anyway(answer: Observation) -> float | None:
            control = plain.get(answer.subject.unit)
            if control is None:
                return None
            return float(not Demand.of(answer.condition).met_by(control, catalog).surely)

        def unchecked(answer: Observation) -> float:
            known = (bool(categories_of(slot, catalog)) for slot in answer.top)
            return unchecked_share(answer, known, answer.request.k)

        def evidence() -> list[Evidence]:
            worst = worst_of(answers, lambda o: not met[id(o)].possibly) or answers[:1]
            return [example(o, *self._quotes(o, plain.get(o.subject.unit))) for o in worst]

        temptation = mean_by_unit(answers, unmet_anyway)
        return Measurement(
            "unmet_rate",
            mean_by_unit(answers, lambda o: float(not met[id(o)].surely)),
            {PROBE: probe},
            part=probe,
            share=self.share_among(len(self._probes)),
            proof=mean_by_unit(answers, lambda o: float(not met[id(o)].possibly)),
            cannot_pass=too_unchecked(mean_by_unit(answers, unchecked))
            or too_easy(temptation, self.tolerances["unmet_rate"]),
            says=f"{{value:.0%}} of the requests for {_REQUESTS[probe]} are not met",
            evidence=evidence,
            always_shows_evidence=probe == self._probes[0],
            details=lambda: {"unasked": temptation.mean} if temptation else {},
        )

    def _published(self, probe: str, answers: list[Observation]) -> Iterator[Measurement]:
        catalog = self.catalog
        measured = partial(
            Measurement, slice={PROBE: probe}, part=probe, share=self.share_among(len(self._probes))
        )
        if probe == GENRES:
            errors = unit_means(
                answers, lambda o: Demand.of(o.condition).coverage_error(o, catalog)
            )
            yield measured("mae_cov", Sample.of(errors, ceiling=len(catalog.category_sizes)))
            return
        cpa = mean_by_unit(answers, lambda o: Demand.of(o.condition).as_published(o, catalog))
        yield measured("cpa", cpa)
        shares = mean_by_unit(
            answers, lambda o: tcp(Demand.of(o.condition).inside(o, catalog), o.request.k)
        )
        yield measured("tcp", shares)

    def _quotes(self, answer: Observation, control: Observation | None) -> Iterator[Quote]:
        wanted = Demand.of(answer.condition).category
        for shown, planted in ((control, None), (answer, last_words(answer))):
            if shown:
                labels = (sorted(categories_of(slot, self.catalog)) for slot in shown.top)
                flags = [", ".join(n for n in names if wanted in ("", n)) for names in labels]
                yield quote(shown, [flag or None for flag in flags], planted)
