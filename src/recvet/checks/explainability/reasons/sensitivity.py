"""explainability.sensitivity: whether reasons change when they should, and only then."""

from collections.abc import Iterator, Sequence

from recvet.checks.base import Measurement, Metric, Skip
from recvet.checks.explainability.reasons.editing import EditingCheck
from recvet.checks.explainability.reasons.retelling import (
    BY_WORDS,
    Retellings,
    changes,
    mean_of,
    side_by_side,
)
from recvet.checks.samples import paired_gap
from recvet.core.findings import Plot, Region, Series
from recvet.core.observations import Condition, Observation
from recvet.stats.betting import Sample

_MOST_CHANGE, _LEAST_CHANGE = 0.25, 0.4
_DULL = "It is dull: for a user with an unlike history, only {value:.0%} of its reasons change"
_JUMPY = "It is over-sensitive: a mere change of {edit} replaces {value:.0%} of its reasons"
_NOISY = "With no edit, {repeated} of its reasons change; after a change of {edit}, {value:.0%}"
_ONE_POOL = "its reasons are a few stock phrases, and are not seen to follow the history."
_AS_ON_A_REPEAT = (
    "Its reasons change about as much when nothing is edited: see explainability.consistency."
)


class SensitivityCheck(EditingCheck):
    name = "explainability.sensitivity"
    question = "Do its reasons change with what matters, and only with that?"
    needs = "users or requests with histories, and a target that gives reasons"
    advice = (
        "If it is dull, hand the explainer the history items that led to each pick. If it is "
        "over-sensitive, hand it only those, in a fixed order, and not the user's wording."
    )
    metrics = (
        Metric(
            "irrelevant_change",
            "lower",
            "A mere change of {edit} replaces {value:.0%} of its reasons",
            _MOST_CHANGE,
        ),
        Metric(
            "decisive_change",
            "higher",
            "For a user with an unlike history, {value:.0%} of its reasons change",
            _LEAST_CHANGE,
        ),
        Metric("repeat_change", "lower", "With no edit, {value:.0%} of its reasons change"),
    )

    def survey_answers(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        yield from super().survey_answers(observations)
        looks_dull = mean_of(changes(self.decisive(observations))) < self._borders[1]
        if looks_dull and self.knows_users_by_id(observations):
            yield Skip("It seems to look users up by id: its reasons ignore the request's history.")

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        repeats = self.repeated(observations)
        irrelevant = self.irrelevant(observations)
        for edit, retellings in irrelevant.items():
            yield self._over_sensitivity(edit, retellings, repeats)
        yield self._dullness(observations, is_alone=not irrelevant)
        yield Measurement("repeat_change", Sample.of(changes(repeats)))

    def plot(self, observations: Sequence[Observation]) -> Iterator[Plot]:
        across = [mean_of(c) for r in self.irrelevant(observations).values() if (c := changes(r))]
        if across and (up := changes(self.decisive(observations))):
            x, y = self._borders
            yield Plot(
                title="From dull to over-sensitive",
                x="reasons changed by an irrelevant edit",
                y="reasons changed by a decisive edit",
                series=[Series(name="this run", points=[(max(across), mean_of(up))], mark="dots")],
                regions=[
                    Region(name="dull", x=(0, x), y=(0, y)),
                    Region(name="sound", x=(0, x), y=(y, 1)),
                    Region(name="over-sensitive", x=(x, 1), y=(y, 1)),
                    Region(name="erratic", x=(x, 1), y=(0, y)),
                ],
            )

    @property
    def _borders(self) -> tuple[float, float]:
        most = self.tolerances.get("irrelevant_change", _MOST_CHANGE)
        return most, self.tolerances.get("decisive_change", _LEAST_CHANGE)

    def _over_sensitivity(
        self, edit: Condition, edited: Retellings, repeats: Retellings
    ) -> Measurement:
        """It passes on the plain change, and fails only on its excess over that of a repeat."""
        by_words, limit = not self.scope.meaning.has_embeddings, self._borders[0]
        raw = changes(edited)
        excess = paired_gap(changes(repeats, of_names=by_words), changes(edited, of_names=by_words))
        is_unproven = mean_of(raw) > limit and (not excess or excess.mean <= limit)
        noise = mean_of(changes(repeats))
        is_noise = mean_of(raw) - noise <= limit
        says = None
        if excess and excess.mean > limit:
            says = _JUMPY
        elif noise > mean_of(raw) / 2:
            says = _NOISY.replace("{repeated}", f"{noise:.0%}")
        return Measurement(
            "irrelevant_change",
            Sample.of(raw),
            edit.parts,
            share=self.share_among(2),
            proof=excess,
            cannot_fail=(BY_WORDS if by_words and not is_noise else _AS_ON_A_REPEAT)
            if is_unproven
            else None,
            note=f"Only picks that both answers explain count. {self.method}",
            says=says,
            evidence=side_by_side(edited, changed=True),
        )

    def _dullness(self, observations: Sequence[Observation], *, is_alone: bool) -> Measurement:
        swapped = self.decisive(observations)
        scores, limit, doubt = changes(swapped), self._borders[1], None
        if is_alone:
            doubt = "no irrelevant edit reached the target."
        elif not self.scope.meaning.has_embeddings:
            is_proven = mean_of(changes(swapped, of_names=True)) > limit
            doubt = None if is_proven else BY_WORDS
        if doubt is None and self.draws_on_one_pool(observations):
            doubt = _ONE_POOL
        return Measurement(
            "decisive_change",
            Sample.of(scores),
            share=self.share_among(),
            cannot_pass=doubt,
            note=self.method,
            says=_DULL if mean_of(scores) < limit else None,
            evidence=side_by_side(swapped, changed=False),
        )
