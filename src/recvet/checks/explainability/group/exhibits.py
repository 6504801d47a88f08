"""Putting strategies into words, and showing the answers that belie one."""

from collections import Counter
from collections.abc import Iterable, Sequence

from recvet.checks.evidence import quote
from recvet.checks.explainability.group.choices import FIRST_MEMBER, Choice, Rule, is_followed
from recvet.core.errors import clip
from recvet.core.findings import Quote

_USUAL = 0.6
_NAMES = {
    "average": "the average",
    "additive": "the sum of the ratings",
    "multiplicative": "the product of the ratings",
    "borda": "the Borda count",
    "plurality": "plurality voting",
    "approval": "approval voting",
    "average_without_misery": "the average without misery",
    "fairness": "taking turns (fairness)",
    FIRST_MEMBER: "the member who is listed first",
}


def in_words(strategies: Iterable[str]) -> str:
    return " and ".join(_NAMES.get(name, name.replace("_", " ")) for name in sorted(strategies))


def what_it_follows(choices: Sequence[Choice], rule: Rule) -> str:
    return (
        f"follows {in_words([rule.strategy]) if is_followed(choices, rule) else 'no one strategy'}"
    )


def what_it_claims(claiming: Sequence[Choice]) -> str:
    ((claimed, count),) = Counter(choice.claim.strategies for choice in claiming).most_common(1)
    is_usual = count >= _USUAL * len(claiming)
    return f"claims {in_words(claimed) if is_usual else 'varying strategies'}"


def shown(choice: Choice, remark: str | None = None) -> Quote:
    """The answer, under the ratings that it was given."""
    request = choice.answer.request
    members = [m.name or m.id or str(n) for n, m in enumerate(request.group or (), 1)]
    rows = [
        f"{_title(choice, place)}: {', '.join(f'{rating:g}' for rating in ratings)}"
        for place, ratings in enumerate(choice.ratings.T)
    ]
    quoted = quote(choice.answer, [remark])
    asked = clip("\n".join([f"Rated by {', '.join(members)}", *rows]), 1200)
    text = quoted.text or clip(choice.answer.top[0].said, 1200)
    return quoted.model_copy(update={"asked": asked, "text": text})


def against_its_claim(choice: Choice) -> Quote:
    due = sorted({place for rule in choice.claimed_rules() for place in choice.winners(rule)})
    if choice.picks[0] in due and "fairness" in choice.claim.strategies:
        return shown(choice, "claims to take turns, but the next pick is no other member's")
    titles = " or ".join(_title(choice, place) for place in due)
    return shown(choice, f"claims {in_words(choice.claim.strategies)}, which gives {titles}")


def _title(choice: Choice, place: int) -> str:
    item = choice.answer.request.candidates[place]
    return clip(item.title or item.id or "", 60)
