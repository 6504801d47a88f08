"""explainability.group: the strategy that a group recommender claims, and the one it follows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from recvet.checks.base import Measurement, Metric
from recvet.checks.explainability.group.asking import AS_LISTED, REVERSED, GroupProbe
from recvet.checks.explainability.group.choices import best_fit
from recvet.checks.explainability.group.faults import SAY_MORE, mismatch, order_effect
from recvet.checks.explainability.group.portrait import mean_by_group, portray
from recvet.core.observations import Observation
from recvet.stats.betting import Sample

_NO_PICK = "Most answers rank no candidate first."


class GroupCheck(GroupProbe):
    name = "explainability.group"
    question = "Does it choose for a group by the rule that it says it uses?"
    needs = "a catalog or requests with candidates, and a target that recommends to a `group`"
    advice = (
        "Combine the members' ratings in code, by a strategy that you chose. Tell the model the "
        "result and the rule, and have it write only the wording."
    )
    metrics = (
        Metric("mismatch_rate", "lower", "{value:.0%} of its picks belie the claimed rule", 0.1),
        Metric("order_effect", "lower", "The members' order changes {value:.0%} of its picks", 0.1),
        Metric("unclaimed_rate", "lower", "{value:.0%} of its answers name no rule", 0.5),
        Metric("followed_rate", "higher", "{value:.0%} of its picks follow one strategy"),
        Metric(
            "agreement", "higher", "{value:.0%} of its picks agree with {strategy}", can_gate=False
        ),
        Metric(
            "claimed_rate", "higher", "{value:.0%} of its answers claim {strategy}", can_gate=False
        ),
        Metric("pick_stability", "higher", "Asked again, it keeps {value:.0%} of its first picks"),
        Metric("claim_stability", "higher", "For the same pick, it keeps {value:.0%} of its claim"),
        Metric("size_gap", "zero", "Its strategy holds {value:+.0%} more often in large groups"),
        Metric(
            "least_satisfaction",
            "higher",
            "The least satisfied member gets {value:.0%} of the way from their worst to their best",
        ),
    )

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        answers = [o for o in observations if o.condition in (AS_LISTED, REVERSED) and not o.failed]
        if not (choices := self.choices(answers, AS_LISTED, REVERSED)):
            yield Measurement("mismatch_rate", Sample.of({}), note=_NO_PICK)
            return
        followed, meaning = best_fit(choices), self.scope.meaning
        read_by = f"cues and {meaning.method}" if meaning.has_embeddings else "cues alone"
        note = f"Claims are read by {read_by}."
        unclaimed = mean_by_group(choices, lambda choice: not choice.claim.strategies)
        doubt = None if len(choices) > len(answers) / 2 else _NO_PICK
        for found in (
            replace(mismatch(choices, followed), note=note),
            order_effect(choices, followed),
            Measurement("unclaimed_rate", unclaimed, cannot_fail=SAY_MORE, note=note),
            *portray(choices, followed),
        ):
            yield replace(found, share=self.share_among(), cannot_pass=doubt or found.cannot_pass)
