"""How a limit on years or an amount changes the limits that stand on the same column."""

from math import inf

from recvet.reading.wishes.rules import Rule
from recvet.reading.wishes.traits import Ends, Span, Years, meet, open_ends


def leaves(rule: Rule) -> Ends | None:
    """The one range that a rule leaves, if it does no more than that."""
    trait = rule.traits[0]
    if len(rule.traits) > 1 or not isinstance(trait, Span):
        return None
    if rule.stance == "wanted":
        return trait.ends
    if rule.stance != "unwanted" or not any(open_ends(trait.ends)):
        return None
    least, most = trait.ends
    return (most + 1, inf) if least == -inf else (-inf, least - 1)


def gives_way(old: Rule, new: Rule, is_replaceable: bool) -> bool:
    """ "Up to 80" replaces "under 50", but a wish for the 80s lifts no ban on them."""
    before, now = leaves(old), leaves(new)
    if before is None or now is None:
        return old.traits == new.traits
    is_open = any(open_ends(now))
    if is_open and open_ends(before) == open_ends(now):
        return True
    if not is_replaceable:
        return old.traits == new.traits
    if not (is_open and meet(before, now)):
        return old.stance == "wanted"
    cuts_into = before[0] < now[0] or now[1] < before[1]
    return not cuts_into


def widened(old: Rule, years: Years) -> list[Rule]:
    """After "nothing before 2000", "the 80s are fine too" still rules out the 90s."""
    before, now = leaves(old), years.ends
    assert before is not None
    if not any(open_ends(before) + open_ends(now)):
        return [old] if before == now else [old, old.model_copy(update={"traits": (years,)})]
    hull = min(before[0], now[0]), max(before[1], now[1])
    gap = min(before[1], now[1]) + 1, max(before[0], now[0]) - 1
    rules = []
    if not all(open_ends(hull)):
        rules.append(Rule(stance="wanted", traits=(_years(hull),), source=old.source))
    if gap[0] <= gap[1]:
        rules.append(Rule(stance="unwanted", traits=(_years(gap),), source=old.source))
    return rules


def _years(ends: Ends) -> Years:
    first, last = (None if abs(end) == inf else int(end) for end in ends)
    return Years(first=first, last=last)
