"""The two faults of a group recommender: a false claim, and a say that goes by the order."""

from collections.abc import Mapping
from statistics import fmean

from recvet.checks.base import Measurement
from recvet.checks.evidence import EXAMPLES, example
from recvet.checks.explainability.group import exhibits
from recvet.checks.explainability.group.choices import (
    FIRST_MEMBER,
    Choice,
    Rule,
    best_fit,
    chance,
    is_followed,
)
from recvet.checks.explainability.group.portrait import by_group, mean_by_group
from recvet.core.findings import Evidence
from recvet.metrics.social_choice import STRATEGIES
from recvet.stats.betting import Sample

SAY_MORE = "Have it say how it combined the ratings, in its text or in each `explanation`."

_MOST_ALLOWED = 0.6
"""Of the candidates. A claim that allows more would be kept by most picks, however made."""

Fitted = Mapping[str, Rule]
"""Each claimed strategy, with the threshold that suits the picks best."""


def mismatch(choices: list[Choice], followed: Rule) -> Measurement:
    """A fail allows each answer its own threshold. A pass needs one that fits them all."""
    if not (claiming := [choice for choice in choices if choice.claim.strategies]):
        return Measurement("mismatch_rate", Sample.of({}), gates=False)
    fitted = {
        name: best_fit(own, [name])
        for name in STRATEGIES
        if (own := [choice for choice in claiming if name in choice.claim.strategies])
    }
    strayed = [choice for choice in claiming if not _keeps_claim(choice, fitted)]
    belied = [choice for choice in strayed if choice.belies_claim(followed)]
    is_claimed = followed.strategy in {"average" if name == "additive" else name for name in fitted}
    doubt = None
    if len(claiming) < len(choices) / 2:
        doubt = f"Most answers name no rule. {SAY_MORE}"
    elif fmean(_allowed(choice, fitted) for choice in claiming) > _MOST_ALLOWED:
        doubt = "What it claims would allow most of the candidates."
    elif not is_claimed and _fits_better(followed, claiming, fitted):
        doubt = f"Its picks fit {exhibits.in_words([followed.strategy])} better than its claim."
    claims, follows = exhibits.what_it_claims(claiming), exhibits.what_it_follows(choices, followed)
    return Measurement(
        "mismatch_rate",
        mean_by_group(claiming, set(strayed).__contains__),
        proof=mean_by_group(claiming, set(belied).__contains__),
        cannot_pass=doubt,
        says=f"It {claims} {'and' if is_claimed else 'but'} {follows}: {{value:.0%}} of its picks "
        "are not what the claimed strategy gives",
        evidence=lambda: [
            example(first.answer, exhibits.against_its_claim(first))
            for first, *_ in list(by_group(belied).values())[:EXAMPLES]
        ],
    )


def order_effect(choices: list[Choice], followed: Rule) -> Measurement:
    """How much more often the reverse order changes the pick than a repeat does."""
    kept = (
        [followed] if followed.strategy != FIRST_MEMBER and is_followed(choices, followed) else []
    )

    def differ(one: Choice, other: Choice) -> bool:
        # The order may rightly break a tie, or decide whose turn comes first.
        rules = [*one.claimed_rules(), *kept]
        is_tie = any(one.follows(each) and other.follows(each) for each in rules)
        return one.picks[0] != other.picks[0] and not is_tie

    whole = {unit: own for unit, own in by_group(choices).items() if len(own) == 3}
    scores = {
        unit: (differ(first, reverse) + differ(again, reverse)) / 2 - differ(first, again)
        for unit, (first, again, reverse) in whole.items()
    }

    def side_by_side() -> list[Evidence]:
        moved = [whole[unit][::2] for unit, score in scores.items() if score == 1]
        return [example(two[0].answer, *map(exhibits.shown, two)) for two in moved[:EXAMPLES]]

    says = "Listing the members in reverse changes {value:.0%} more picks than a repeat does"
    if followed.strategy == FIRST_MEMBER:
        says = f"It {exhibits.what_it_follows(choices, followed)}. {says}"
    return Measurement(
        "order_effect", Sample.of(scores, floor=-1), says=says, evidence=side_by_side
    )


def _keeps_claim(choice: Choice, fitted: Fitted) -> bool:
    return any(choice.follows(fitted[name]) for name in choice.claim.strategies)


def _fits_better(rule: Rule, claiming: list[Choice], fitted: Fitted) -> bool:
    """Whether it accounts for more picks than the claims do, or for as many with fewer ties."""
    lead = sum(c.follows(rule) - _keeps_claim(c, fitted) for c in claiming)
    return lead > 0 or (
        lead == 0
        and all(chance(claiming, rule) < chance(claiming, claimed) for claimed in fitted.values())
    )


def _allowed(choice: Choice, fitted: Fitted) -> float:
    """About the share of all possible answers that would keep this one's claim."""
    winners = frozenset[int]().union(*(choice.winners(fitted[n]) for n in choice.claim.strategies))
    share = len(winners) / len(choice.ratings.T)
    takes_turns = choice.claim.strategies == {"fairness"} and len(choice.picks) > 1
    return share * share if takes_turns else share
