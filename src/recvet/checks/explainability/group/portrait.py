"""What a group recommender follows and claims, and how steadily. None of it gates by default."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from statistics import fmean

from recvet.checks.base import Measurement
from recvet.checks.explainability.group.asking import AS_LISTED
from recvet.checks.explainability.group.choices import Choice, Rule, agreement, best_fit
from recvet.checks.explainability.group.exhibits import in_words, what_it_follows
from recvet.checks.samples import group_gap
from recvet.core.observations import Unit
from recvet.metrics.social_choice import DISTINCT, STRATEGIES, least_satisfaction
from recvet.stats.betting import Sample

_ADDITIVE = "The sum ranks as the average does, so the two are one here."


def by_group(choices: Iterable[Choice]) -> dict[Unit, list[Choice]]:
    groups: dict[Unit, list[Choice]] = {}
    for choice in choices:
        groups.setdefault(choice.answer.subject.unit, []).append(choice)
    return groups


def mean_by_group(choices: Iterable[Choice], score: Callable[[Choice], float]) -> Sample:
    return Sample.of({unit: fmean(map(score, own)) for unit, own in by_group(choices).items()})


def portray(choices: list[Choice], rule: Rule) -> Iterator[Measurement]:
    """`rule` is the one that fits all the picks best."""
    yield _followed(choices, rule, {}, "It")
    yield from _by_size(choices, rule)
    fitted = [best_fit(choices, [name]) for name in DISTINCT]
    for each in sorted(fitted, key=lambda each: (each != rule, -agreement(choices, each))):
        note = _ADDITIVE if each.strategy == "average" else None
        says = f"{{value:.0%}} of its picks agree with {in_words([each.strategy])}"
        if each.enough:
            says += f", if a rating of {each.enough:g} is good enough"
        where = {"strategy": each.strategy}
        yield Measurement("agreement", _agreeing(choices, each), where, says=says, note=note)
    claims = {name: mean_by_group(choices, partial(_claims, name)) for name in STRATEGIES}
    for name, sample in sorted(claims.items(), key=lambda pair: -pair[1].mean):
        if sample.mean:
            says = f"{{value:.0%}} of its answers claim {in_words([name])}"
            yield Measurement("claimed_rate", sample, {"strategy": name}, says=says)
    yield from _over_repeats(choices)
    satisfaction = mean_by_group(choices, lambda c: least_satisfaction(c.ratings, c.picks[0]))
    yield Measurement("least_satisfaction", satisfaction, details=partial(_attainable, choices))


def _agreeing(choices: list[Choice], rule: Rule) -> Sample:
    return mean_by_group(choices, lambda choice: choice.follows(rule))


def _claims(strategy: str, choice: Choice) -> bool:
    return strategy in choice.claim.strategies


def _followed(choices: list[Choice], rule: Rule, where: dict[str, str], who: str) -> Measurement:
    agreeing = f"{{value:.0%}} of its picks agree with {in_words([rule.strategy])}"
    says = f"{who} {what_it_follows(choices, rule)}: {agreeing}"
    return Measurement("followed_rate", _agreeing(choices, rule), where, gates=not where, says=says)


def _by_size(choices: list[Choice], rule: Rule) -> Iterator[Measurement]:
    sizes = sorted({len(choice.ratings) for choice in choices})
    if len(sizes) < 2:
        return
    of_size = {size: [c for c in choices if len(c.ratings) == size] for size in sizes}
    for size, own in of_size.items():
        yield _followed(own, best_fit(own), {"size": f"{size} members"}, f"In groups of {size} it")
    small, large = (_agreeing(of_size[size], rule).by_unit() for size in (sizes[0], sizes[-1]))
    says = (
        f"From groups of {sizes[0]} to groups of {sizes[-1]}, its agreement with "
        f"{in_words([rule.strategy])} changes by {{value:+.0%}}"
    )
    yield Measurement("size_gap", group_gap(small, large), says=says)


def _over_repeats(choices: list[Choice]) -> Iterator[Measurement]:
    """A claim's stability is the Jaccard index of the strategies claimed for one pick."""
    groups = by_group(choice for choice in choices if choice.answer.condition == AS_LISTED)
    picks, claims = {}, {}
    for unit, (first, again) in ((unit, own) for unit, own in groups.items() if len(own) == 2):
        picks[unit] = first.picks[0] == again.picks[0]
        one, other = first.claim.strategies, again.claim.strategies
        if picks[unit] and one and other:
            claims[unit] = len(one & other) / len(one | other)
    yield Measurement("pick_stability", Sample.of(picks))
    yield Measurement("claim_stability", Sample.of(claims))


def _attainable(choices: list[Choice]) -> dict[str, float]:
    def best(choice: Choice) -> float:
        items = range(choice.ratings.shape[1])
        return max(least_satisfaction(choice.ratings, item) for item in items)

    return {"attainable": mean_by_group(choices, best).mean}
