"""controllability.format: K items, each once, none that the user already has."""

from collections.abc import Iterator, Sequence

from recvet.checks.base import Check, Measurement, Metric, Skip, TellsApart
from recvet.checks.evidence import Flags, count_flagged, example, flagged_answers, quote, worst_of
from recvet.checks.samples import has_no_list, mean_by_unit
from recvet.core.messages import with_user
from recvet.core.observations import Observation, Subject


class FormatCheck(Check):
    name = "controllability.format"
    question = "Does it give the right number of new items, each once?"
    needs = "nothing; histories for seen_rate"
    advice = (
        "Ask for a few more items than you show, then remove repeats and seen items in code and "
        "cut to K. If answers are truncated, raise max_tokens."
    )
    metrics = (
        Metric(
            "wrong_count", "lower", "{value:.0%} of answers have the wrong number of items", 0.05
        ),
        Metric("repeat_rate", "lower", "{value:.0%} of the slots repeat an earlier item", 0.05),
        Metric("seen_rate", "lower", "{value:.0%} of the slots hold an item of the history", 0.05),
        Metric("no_list_rate", "lower", "{value:.0%} of answers hold no list that can be read"),
    )

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        request = next((s.request for s in subjects if s.request.user.history), None)
        if request is None:
            yield Skip("The subjects have no history to find seen items in.", "seen_rate")
        elif not tells_apart(request, with_user(request, history=[], id=None)):
            yield Skip("user.history never reaches the target.", "seen_rate")

    def survey_recorded(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        yield Skip("Recorded answers do not say what history was sent.", "seen_rate")
        if not self.scope.k_is_known:
            yield Skip("Say with --k how many items were asked for.", "wrong_count")

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        yield Measurement(
            "wrong_count",
            mean_by_unit(observations, lambda o: float(_miscount(o) > 0)),
            evidence=lambda: [example(o, quote(o)) for o in worst_of(observations, _miscount)],
        )
        yield _share_of_slots("repeat_rate", observations, _flag_repeats)
        with_history = [o for o in observations if o.request.user.history]
        yield _share_of_slots("seen_rate", with_history, self._flag_seen)
        yield Measurement("no_list_rate", mean_by_unit(observations, has_no_list))

    def _flag_seen(self, observation: Observation) -> list[str | None]:
        """An ambiguous title counts only if every item that it may mean was seen."""
        seen = self.scope.reader.keys(observation.request.user.history)
        return ["already seen" if seen.issuperset(s.meanings) else None for s in observation.top]


def _miscount(observation: Observation) -> int:
    request = observation.request
    # Three candidates cannot fill ten slots.
    possible = min(request.k, len(request.candidates) or request.k)
    count = len(observation.reading.slots)
    return min(abs(count - request.k), abs(count - possible))


def _share_of_slots(metric: str, observations: Sequence[Observation], flags: Flags) -> Measurement:
    def share(observation: Observation) -> float | None:
        flagged = count_flagged(flags(observation))
        return flagged / observation.request.k if observation.top else None

    sample = mean_by_unit(observations, share)
    return Measurement(metric, sample, evidence=flagged_answers(observations, flags))


def _flag_repeats(observation: Observation) -> list[str | None]:
    if len(observation.ranking) == len(observation.top):
        return [None] * len(observation.top)
    keys = [slot.key for slot in observation.top]
    return ["repeat" if keys.index(key) < index else None for index, key in enumerate(keys)]
