"""How what is said changes the rules that stand. Each side can change only its own."""

from recvet.wishes.rules import Rule, Source
from recvet.wishes.stances import Statement

_FIRMNESS = {"named": 0, "seen": 1, "liked": 2, "wanted": 3, "unwanted": 3}


def cleared(rules: list[Rule], kind: str, source: Source) -> list[Rule]:
    """Without the rules about one kind of trait, or "all"."""
    return [
        rule
        for rule in rules
        if not _may_change(rule, source) or kind not in ("all", rule.traits[0].kind)
    ]


def revised(
    rules: list[Rule], said: Statement, source: Source, replaceable: set[Rule]
) -> list[Rule]:
    """A new wish takes the place of the `replaceable` ones of its kind: "now a comedy"."""
    own = [rule for rule in rules if _may_change(rule, source)]
    same = [rule for rule in own if rule.overlaps(said.traits)]
    kind = said.traits[0].kind
    rivals = [rule for rule in own if rule.stance == "wanted" and rule.traits[0].kind == kind]
    if said.act == "withdrawn":
        return _without(rules, same)
    if said.act == "allowed":
        rules = _without(rules, [rule for rule in same if rule.stance == "unwanted"])
        # After "only comedies", "dramas are fine too" widens the choice.
        widens = rivals and not any(rule in rivals for rule in same)
        return (
            [*rules, Rule(stance="wanted", traits=said.traits, source=source)] if widens else rules
        )
    new = Rule(stance=said.act, traits=said.traits, source=source)
    if kind == "years":
        # Spans that merely overlap narrow each other.
        same = [rule for rule in same if rule.traits == new.traits]
    if source == "assistant" and same:
        return rules
    if new.title and same:
        # Of several meanings, a year may have told which is meant, then or now.
        surest = min([new, *same], key=lambda rule: len(rule.title.ids) if rule.title else 0)
        stance = next((rule.stance for rule in same if _outlasts(rule, new)), new.stance)
        new = Rule(stance=stance, traits=surest.traits, source=source)
    elif any(_outlasts(rule, new) for rule in same):
        return rules
    if new.stance == "wanted":
        same += [rule for rule in rivals if rule in replaceable]
    return [*_without(rules, [*same, new]), new]


def _outlasts(rule: Rule, new: Rule) -> bool:
    """A passing "I do love horror" lifts no ban. Of a title, the last opinion counts."""
    if new.title and new.stance == "liked":
        return False
    return _FIRMNESS[rule.stance] > _FIRMNESS[new.stance]


def _may_change(rule: Rule, source: Source) -> bool:
    return (rule.source == "system") == (source == "system")


def _without(rules: list[Rule], gone: list[Rule]) -> list[Rule]:
    return [rule for rule in rules if rule not in gone]
