"""factuality.paths: stated chains of reasoning, against a table of triples."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from statistics import fmean

from recvet.checks.base import Check, Measurement, Metric, Skip, TellsApart
from recvet.checks.evidence import example, quote, worst_of
from recvet.checks.factuality.graph import Checked, Graph
from recvet.checks.factuality.vouching import due, too_unchecked, unchecked_share
from recvet.checks.samples import mean_by_unit
from recvet.core.errors import clip
from recvet.core.findings import Evidence
from recvet.core.messages import Request, with_words
from recvet.core.observations import Condition, Observation, Slot, Subject
from recvet.language.pack import fill
from recvet.reading.answers.paths import paths_in
from recvet.stats.betting import Sample

_INVITED = Condition("asked for", "paths")
_MOST_RELATIONS = 20
_NO_TRIPLES = "It needs data.triples: a table of head, relation and tail."
_NO_PATHS = (
    "The answers hold no chain such as “A -> relation -> B”. Have the target give one for each "
    "item when `explain` is set: in its text, the item's `explanation`, or `trace`."
)


class PathsCheck(Check):
    name = "factuality.paths"
    question = "Are its chains of reasoning made of true facts?"
    needs = "data.triples, and answers that state chains"
    needs_wording = "factuality"
    advice = (
        "Find the paths in your graph first, and have the model only choose among them or put "
        "them into words. Drop any path with a step that the graph lacks."
    )
    metrics = (
        Metric("unfaithful_rate", "lower", "{value:.0%} of paths are not in your triples", 0.05),
        Metric("pfr", "higher", "PFR, the share of paths with only true steps, is {value:.0%}"),
        Metric("explained_share", "higher", "{value:.0%} of the items lie on a stated path"),
    )

    @property
    def repeats(self) -> int:
        return 1

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        if not self.scope.triples:
            yield Skip(_NO_TRIPLES)

    def survey_recorded(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        if self.scope.pack.factuality is None:
            yield Skip("The language pack has no [factuality] table.")
        elif not self.scope.triples:
            yield Skip(_NO_TRIPLES)
        elif not any(paths_in(o.answer) for o in observations):
            yield Skip(_NO_PATHS)

    def survey_answers(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        if any(o.top for o in observations) and not any(paths_in(o.answer) for o in observations):
            yield Skip(_NO_PATHS)

    def conditions(self, subject: Subject, settled: Collection[str]) -> dict[Condition, Request]:
        assert self.scope.pack.factuality is not None
        relations = ", ".join(self._graph.relations[:_MOST_RELATIONS])
        words = fill(self.scope.pack.factuality.path, relations=relations)
        return {_INVITED: with_words(subject.request, words).model_copy(update={"explain": True})}

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        """A pass counts a step that cannot be checked as false, and a fail counts it as true."""
        paths = {id(o): self._checked(o) for o in observations}
        stating = [o for o in observations if paths[id(o)]]

        def refuted(answer: Observation) -> float:
            return fmean(bool(path.false_hops) for path in paths[id(answer)])

        def explained(answer: Observation) -> float:
            return fmean(bool(self._through(slot, paths[id(answer)])) for slot in answer.top)

        def evidence() -> list[Evidence]:
            shown = worst_of(stating, refuted) or stating[:1]
            return [example(o, quote(o, self._flags(o, paths[id(o)]))) for o in shown]

        pfr = mean_by_unit(stating, lambda o: fmean(path.is_faithful for path in paths[id(o)]))
        coverage = mean_by_unit([o for o in observations if o.top], explained)
        doubt = too_unchecked(mean_by_unit(observations, self._unchecked))
        if coverage and coverage.mean < 0.5:
            doubt = doubt or f"Only {coverage.mean:.0%} of the items lie on a stated path."
        yield Measurement(
            "unfaithful_rate",
            Sample.of({unit: 1 - share for unit, share in pfr.by_unit().items()}),
            proof=mean_by_unit(stating, refuted),
            cannot_pass=doubt,
            evidence=evidence,
            always_shows_evidence=True,
        )
        yield Measurement("pfr", pfr, cannot_pass=doubt)
        yield Measurement("explained_share", coverage)

    @cached_property
    def _graph(self) -> Graph:
        return Graph(self.scope)

    def _checked(self, answer: Observation) -> list[Checked]:
        """Without what only looks like a path, such as "(tense, dark, long)"."""
        checked = (self._graph.check(path, answer.request.user) for path in paths_in(answer.answer))
        return [
            path
            for path in checked
            if any(truth is not None for truth in path.truths) or self._graph.holds(path.entities)
        ]

    def _through(self, slot: Slot, paths: list[Checked]) -> list[Checked]:
        item = self._graph.entity(slot.id or slot.title)
        return [path for path in paths if item & path.entities]

    def _unchecked(self, answer: Observation) -> float:
        known = (slot.id is not None or self._graph.knows(slot.title) for slot in answer.top)
        return unchecked_share(answer, known, due(answer.request) if self.scope.k_is_known else 1)

    def _flags(self, answer: Observation, paths: list[Checked]) -> list[str | None]:
        flags = []
        for slot in answer.top:
            hops = (hop for path in self._through(slot, paths) for hop in path.false_hops)
            hop = next(hops, None)
            flags.append(hop and f"not in your triples: {clip(' → '.join(hop), 160)}")
        return flags
