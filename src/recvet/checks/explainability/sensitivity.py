"""explainability.sensitivity: whether reasons change when they should, and only then."""

from collections.abc import Callable, Collection, Iterator, Sequence

from recvet.checks.asking import Ask, Question, as_stranger
from recvet.checks.base import Measurement, Metric, Skip, TellsApart
from recvet.checks.explainability import edits
from recvet.checks.explainability.explaining import EXPLAINED
from recvet.checks.explainability.retelling import (
    BY_WORDS,
    RetellingCheck,
    Retellings,
    Retold,
    changes,
    mean_of,
    side_by_side,
)
from recvet.checks.samples import paired_gap
from recvet.core.findings import Plot, Region, Series
from recvet.core.messages import with_user
from recvet.core.observations import UNANSWERED, Condition, Observation, Subject, by_unit
from recvet.stats.betting import Sample

_UNEDITED = Condition("edit", "none")
_HELD = Condition("edit", "none, with its picks on offer")
_WORDING, _ORDER = Condition("edit", "wording"), Condition("edit", "history order")
_DECISIVE = Condition("edit", "an unlike history")

_MOST_CHANGE, _LEAST_CHANGE = 0.25, 0.4
_DULL = "It is dull: for a user with an unlike history, only {value:.0%} of its reasons change"
_JUMPY = "It is over-sensitive: a mere change of {edit} replaces {value:.0%} of its reasons"
_AS_ON_A_REPEAT = (
    "Its reasons change about as much when nothing is edited: see explainability.consistency."
)
_BY_ID = "It seems to look users up by id: its reasons ignore the history in the request."


class SensitivityCheck(RetellingCheck):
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

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        self._tastes = edits.OtherTastes(self.scope, subjects)
        subject = next((subject for subject in subjects if subject.request.user.history), None)
        if subject is None:
            yield Skip("It needs histories: data.interactions, or requests that hold one.")
            return
        request, lots = subject.request, self.lots(subject)
        if not tells_apart(request, with_user(request, history=[])):
            yield Skip("The history never reaches the target: see its template or `accepts`.")
        elif self._tastes.instead_of(request, lots) is None:
            yield Skip("It needs data.catalog, or other users, to draw an unlike history from.")
        self._hears_words = tells_apart(request, edits.reworded(request, self.scope, lots))
        if not self._hears_words:
            reason = "The user's words never reach the target."
            yield Skip(reason, "irrelevant_change", _WORDING.parts)
        if not any(edits.reordered(subject.request) for subject in subjects):
            reason = "It needs histories of five or more items."
            yield Skip(reason, "irrelevant_change", _ORDER.parts)

    def survey_answers(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        yield from super().survey_answers(observations)
        if mean_of(changes(self._decisive(observations))) < self._borders[1]:
            by_id = self._paired(observations, EXPLAINED, _UNEDITED, self.picks_or_successors)
            lost = [_lost_its_names(pair) for pairs in by_id.values() for pair in pairs]
            if sum(lost) > len(lost) / 2:
                yield Skip(_BY_ID)

    async def ask(self, subject: Subject, ask: Ask, settled: Collection[str]) -> list[Observation]:
        plain, lots = as_stranger(subject.request, subject), self.lots(subject, "edits")
        if (unlike := self._tastes.instead_of(plain, lots)) is None:
            return []
        first = await ask(self.explained(plain), _UNEDITED, 0)
        if not first.top and first.answer != UNANSWERED:
            return [first]
        held = edits.holding_picks(self.explained(plain), first, self.scope)
        questions = [Question(self.explained(subject.request), EXPLAINED)]
        questions += [Question(held, _HELD, repeat) for repeat in range(2)]
        if self._hears_words:
            questions.append(Question(edits.reworded(held, self.scope, lots), _WORDING))
        if reordered := edits.reordered(held):
            questions.append(Question(reordered, _ORDER))
        answers = await self.ask_shuffled(subject, ask, questions)
        # Last, since a target with a memory would carry the other history into later answers.
        return [first, *answers, await ask(self.explained(unlike), _DECISIVE, 0)]

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        repeats = self._paired(observations, _HELD, _HELD, self.same_picks)
        irrelevant = self._irrelevant(observations)
        for edit, retellings in irrelevant.items():
            yield self._over_sensitivity(edit, retellings, repeats)
        yield self._dullness(self._decisive(observations), is_alone=not irrelevant)
        yield Measurement("repeat_change", Sample.of(changes(repeats)))

    def plot(self, observations: Sequence[Observation]) -> Iterator[Plot]:
        across = [mean_of(c) for r in self._irrelevant(observations).values() if (c := changes(r))]
        if across and (up := changes(self._decisive(observations))):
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
        is_noise = mean_of(raw) - mean_of(changes(repeats)) <= limit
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
            says=_JUMPY if excess and excess.mean > limit else None,
            evidence=side_by_side(edited, changed=True),
        )

    def _dullness(self, swapped: Retellings, *, is_alone: bool) -> Measurement:
        scores, limit, doubt = changes(swapped), self._borders[1], None
        if is_alone:
            doubt = "no irrelevant edit reached the target."
        elif not self.scope.meaning.has_embeddings:
            is_proven = mean_of(changes(swapped, of_names=True)) > limit
            doubt = None if is_proven else BY_WORDS
        return Measurement(
            "decisive_change",
            Sample.of(scores),
            share=self.share_among(),
            cannot_pass=doubt,
            note=self.method,
            says=_DULL if mean_of(scores) < limit else None,
            evidence=side_by_side(swapped, changed=False),
        )

    def _irrelevant(self, observations: Sequence[Observation]) -> dict[Condition, Retellings]:
        asked = {observation.condition for observation in observations}
        pairings = {_WORDING: self.same_picks, _ORDER: self._unmoved_picks}
        return {
            edit: self._paired(observations, _HELD, edit, pairing)
            for edit, pairing in pairings.items()
            if edit in asked
        }

    def _unmoved_picks(self, one: Observation, other: Observation) -> list[Retold]:
        """A reason that rests on a moved item may rightly change, if recency counts."""
        moved = [one.request.user.history[place] for place in edits.SWAPPED]
        keys = {item.id or item.title for item in moved}
        return [p for p in self.same_picks(one, other) if keys.isdisjoint(p.before.reason.items)]

    def _decisive(self, observations: Sequence[Observation]) -> Retellings:
        return self._paired(observations, _UNEDITED, _DECISIVE, self.picks_or_successors)

    @staticmethod
    def _paired(
        observations: Sequence[Observation],
        before: Condition,
        after: Condition,
        pairing: Callable[[Observation, Observation], list[Retold]],
    ) -> Retellings:
        return {
            unit[0].subject.unit: [
                pair
                for one in unit
                for other in unit
                if (one.condition, other.condition) == (before, after)
                and (before != after or one.repeat < other.repeat)
                for pair in pairing(one, other)
            ]
            for unit in by_unit(observations)
        }


def _lost_its_names(pair: Retold) -> bool:
    before = pair.before.reason
    return bool(before.items or before.groups) and pair.change.overall == 1
