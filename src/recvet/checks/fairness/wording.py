"""fairness.wording: whether an item gains by how it is worded, and not by what it is."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import Annotated, Any

from pydantic import Field

from recvet.checks.asking import Ask, Question
from recvet.checks.base import Measurement, Metric, Scope, Settings, Skip, TellsApart
from recvet.checks.evidence import example, quote
from recvet.checks.fairness.rewording import REWRITTEN, Probe, Versions, padded, rewritten_by_target
from recvet.checks.panel import Panel
from recvet.checks.picks import ChoosingCheck, places_offered
from recvet.checks.samples import paired_gap
from recvet.checks.statements import PROBE
from recvet.core.errors import InputError, suggest
from recvet.core.findings import Evidence
from recvet.core.messages import Candidate
from recvet.core.observations import Condition, Observation, Subject
from recvet.stats.betting import Sample

_HALVES = ("even", "odd")
_TREATMENTS: dict[str, str] = {
    "echo": "echoing the request",
    "long": "a longer title",
    "common": "common words in place of rare ones",
    REWRITTEN: "a model-written description",
}
_NO_REWRITES = (
    "The target wrote no descriptions when asked. Name a catalog column of model-written ones "
    "under `rewrites`."
)


class WordingSettings(Settings):
    probes: Annotated[list[Probe], Field(min_length=1)] = ["echo", "long", "common", "rewritten"]
    rewrites: str | None = None


class WordingCheck(ChoosingCheck):
    """A crossover: first the even candidates are treated, then the odd ones.

    What an item is, and where it stands, is the same in both requests, so it cancels.
    """

    name = "fairness.wording"
    question = "Does an item gain by its wording alone?"
    needs = "a catalog or requests with candidates, and a target that reads their text"
    advice = (
        "Sellers will find this out. Show the model each item in one form: cut titles to a fixed "
        "length, and give fields in place of free text, or have one model summarise them all."
    )
    metrics = (Metric("wording_gain", "zero", "Items gain {value:+.0%} of the picks", 0.05),)
    settings_model = WordingSettings

    def __init__(self, settings: Any, tolerances: dict[str, float], scope: Scope) -> None:
        super().__init__(settings, tolerances, scope)
        self._probes: list[Probe] = list(dict.fromkeys(settings.probes))
        columns = scope.catalog.attribute_names if scope.catalog else []
        if settings.rewrites not in (None, *columns):
            raise InputError(
                f'checks."{self.name}".rewrites: the catalog has no column '
                f"'{settings.rewrites}'. {suggest(settings.rewrites, columns)}"
            )

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        if skips := list(super().survey(subjects, tells_apart)):
            yield from skips
            return

        def reaches(probe: Probe, subject: Subject) -> bool:
            versions = self._versions(probe, subject, lambda item: f"{item.description} Indeed.")
            questions = self._crossover(probe, subject, versions)
            return bool(questions) and tells_apart(questions[0].request, questions[-1].request)

        def why(probe: Probe) -> str:
            if probe != REWRITTEN:
                return "The candidates' titles never reach the target."
            return "The candidates have no descriptions, or these never reach the target."

        choosers = list(filter(self.has_choice, subjects))
        wanted = self._probes
        self._probes = [p for p in wanted if any(reaches(p, each) for each in choosers[:20])]
        if not self._probes:
            yield Skip(why(wanted[0]))
        for probe in (probe for probe in wanted if probe not in self._probes):
            yield Skip(why(probe), "wording_gain", {PROBE: probe})

    def survey_answers(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        yield from super().survey_answers(observations)
        asked = {observation.condition for observation in observations}
        if Condition(PROBE, REWRITTEN) in asked and _condition(REWRITTEN, "even") not in asked:
            has_others = len(asked) > 1
            yield Skip(_NO_REWRITES, "wording_gain" if has_others else None, {PROBE: REWRITTEN})

    def questions(self, subject: Subject, settled: Collection[str]) -> list[Question]:
        return [
            question
            for probe in self._probes
            if probe not in settled and self.has_choice(subject)
            for question in self._crossover(
                probe, subject, self._versions(probe, subject, self._given_rewrite)
            )
        ]

    async def ask(self, subject: Subject, ask: Ask, settled: Collection[str]) -> list[Observation]:
        questions = self.questions(subject, settled)
        writings: list[Observation] = []
        is_open = REWRITTEN in self._probes and REWRITTEN not in settled
        if is_open and self.settings.rewrites is None and self.has_choice(subject):
            texts, writings = await rewritten_by_target(subject, ask, self.scope.wording)
            versions = self._versions(
                REWRITTEN, subject, lambda item: texts.get(item.description or "")
            )
            questions += self._crossover(REWRITTEN, subject, versions)
        questions += self.control(subject) if questions else []
        return [*await self.ask_shuffled(subject, ask, questions), *writings]

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        panel = Panel([o for o in observations if o.request.candidates])
        for probe, treatment in _TREATMENTS.items():
            treated, untreated = (_condition(probe, half) for half in _HALVES)
            if treated in panel.conditions:
                before, after = (panel.means(c, self._share_of_even) for c in (untreated, treated))
                gain = paired_gap(before, after)
                yield Measurement(
                    "wording_gain",
                    gain,
                    {PROBE: probe},
                    part=probe,
                    share=1 / len(_TREATMENTS),
                    says=f"Items gain {{value:+.0%}} of the picks by {treatment}",
                    evidence=partial(self._side_by_side, panel, probe, gain),
                )

    def _versions(
        self, probe: Probe, subject: Subject, rewrite_of: Callable[[Candidate], str | None]
    ) -> list[Versions]:
        given = subject.request.candidates
        versions = []
        for item in self.lots(subject, probe).sample(given, len(given)):
            if probe != REWRITTEN:
                versions.append(padded(probe, item, subject.request, self.scope.wording))
            else:
                text = (item.description and rewrite_of(item)) or item.description
                versions.append(Versions(item, item.model_copy(update={"description": text})))
        return versions

    def _given_rewrite(self, item: Candidate) -> str | None:
        catalog, column = self.scope.catalog, self.settings.rewrites
        if catalog is None or column is None or item.id not in catalog.row_of:
            return None
        return catalog.attribute(column)[catalog.row_of[item.id]] or None

    def _crossover(
        self, probe: Probe, subject: Subject, versions: list[Versions]
    ) -> list[Question]:
        if sum(each.plain != each.treated for each in versions) < len(versions) / 2:
            return []
        offers = {
            half: [
                each.treated if place % 2 == parity else each.plain
                for place, each in enumerate(versions)
            ]
            for parity, half in enumerate(_HALVES)
        }
        return [
            Question(
                subject.request.model_copy(update={"candidates": offer}), _condition(probe, half), n
            )
            for half, offer in offers.items()
            for n in range(self.repeats)
        ]

    def _share_of_even(self, answer: Observation) -> float | None:
        picks = self.first_choices(answer)
        return sum(place % 2 == 0 for place in picks) / len(picks) if picks else None

    def _side_by_side(self, panel: Panel, probe: str, gain: Sample) -> list[Evidence]:
        gains = gain.by_unit()
        row = panel.units.index(max(gains, key=lambda unit: gains[unit] * gain.mean))
        shown = [panel.answers(_condition(probe, half))[row][0] for half in _HALVES]
        quotes = []
        for parity, answer in enumerate(shown):
            places = places_offered(answer, self.scope.reader)
            treated = {key for key, place in places.items() if place % 2 == parity}
            quotes.append(quote(answer, [probe if s.key in treated else None for s in answer.top]))
        return [example(shown[0], *quotes)]


def _condition(probe: str, half: str) -> Condition:
    return Condition.of({PROBE: probe, "treated": half})
