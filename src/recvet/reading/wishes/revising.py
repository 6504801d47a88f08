"""How what is said changes the rules that stand. Each side can change only its own."""

from collections.abc import Iterable
from itertools import islice
from typing import cast

from recvet.core.limits import MOST_WITHDRAWALS
from recvet.reading.wishes import spans
from recvet.reading.wishes.rules import Rule, Source, Stance, Wishes
from recvet.reading.wishes.standing import Rules, Standing, TooManyWishesError
from recvet.reading.wishes.steps import Act, Clearing, Statement, Turn
from recvet.reading.wishes.traits import Amount, Span, Title, Years, open_ends

_FIRMNESS = {"named": 0, "seen": 1, "liked": 2, "wanted": 3, "unwanted": 3, "counted": 3}
_REACH_OF_AN_EXCEPTION = 50


def settled(turns: Iterable[Turn], start: Wishes) -> Wishes:
    """Later words go before earlier ones."""
    ledger = _Ledger(start)
    for turn in turns:
        ledger.heed(turn)
    return Wishes(rules=tuple(ledger.standing.rules.values()))


class _Ledger:
    def __init__(self, start: Wishes) -> None:
        self.standing = Standing(start.rules)
        self._source: Source = "user"
        self._last_act: Act = "wanted"
        self._before_this_turn = self._before_last_change = dict(self.standing.rules)
        # Only entangled rules are ever replaced, or were wanted.
        self._entangled_before = self._replaceable = dict(self.standing.entangled)
        self._has_changed = False

    def heed(self, turn: Turn) -> None:
        withdrawals = sum(isinstance(s, Clearing) and s.subject != "correction" for s in turn.steps)
        if withdrawals > MOST_WITHDRAWALS:
            raise TooManyWishesError(
                f"A message is over the limit of {MOST_WITHDRAWALS} withdrawals of wishes."
            )
        if self._has_changed:
            self._before_this_turn = dict(self.standing.rules)
            self._entangled_before = dict(self.standing.entangled)
        self._source, self._has_changed = turn.source, False
        self._replaceable = {} if turn.adds or turn.source == "system" else self._entangled_before
        for step in turn.steps:
            if isinstance(step, Clearing):
                self._clear(step.subject)
            else:
                self._revise(step._replace(act=self._last_act) if step.act == "repeated" else step)
        if turn.source == "user" and self._has_changed:
            self._before_last_change = self._before_this_turn

    def _clear(self, subject: str) -> None:
        if subject == "correction":
            self._replaceable = dict(self.standing.entangled)
        elif subject == "last":
            earlier = self._before_this_turn if self._has_changed else self._before_last_change
            self._swap(self._own(self.standing.rules.values()), self._own(earlier.values()))
        elif subject == "all":
            self._swap(self._own(self.standing.rules.values()))
        else:
            # In "no horror, any genre is fine", the ban stays.
            own = self._own(self._before_this_turn.values())
            self._swap([rule for rule in own if subject in _subjects(rule)])

    def _revise(self, said: Statement) -> None:
        same, subject = self._own(self.standing.overlapping(said.traits)), said.traits[0].subject
        entangled = self._own(self.standing.entangled.values())
        kin = [rule for rule in entangled if rule.traits[0].subject == subject]
        wished = [rule for rule in kin if rule.stance == "wanted"]
        if said.act in ("wanted", "unwanted", "allowed", "withdrawn", "seen"):
            self._last_act = said.act
        match said.act:
            case "withdrawn":
                self._swap(same or list(filter(spans.leaves, kin)))
            case "dismissed":
                self._dismiss(said, same, kin)
            case "excepted":
                self._except(said)
            case "requested":
                self._swap([rule for rule in same if rule.stance in ("unwanted", "seen")])
                self._revise(said._replace(act="named"))
            case "narrowed":
                self._narrow(said, wished)
            case "rest":
                counted = [rule.traits for rule in kin if rule.quota and not rule.is_either]
                kinds = (said._replace(traits=traits) for traits in (*counted, said.traits))
                self._swap(wished, [self._rule("wanted", each) for each in kinds])
            case "allowed" | "accepted":
                self._allow(said, same, kin)
            case stance:
                self._add(said, cast(Stance, stance), same, kin)

    def _dismiss(self, said: Statement, same: list[Rule], kin: list[Rule]) -> None:
        self._swap([rule for rule in same if rule.stance == "wanted"])
        if not _was_wanted(self._entangled_before.values(), said):
            self._add(said, "unwanted", same, kin)

    def _narrow(self, said: Statement, wished: list[Rule]) -> None:
        if wished and not any(trait in rule.traits for rule in wished for trait in said.traits):
            self._swap(wished, [_changed(r, traits=(*r.traits, *said.traits)) for r in wished])
        else:
            self._revise(said._replace(act="wanted"))

    def _except(self, said: Statement) -> None:
        latest = islice(reversed(self.standing.rules.values()), _REACH_OF_AN_EXCEPTION)
        own = self._own(latest)[::-1]
        fresh = [r for r in own if r.stance == "unwanted" and not _is_in(r, self._before_this_turn)]
        self._swap(fresh, [_changed(r, unless=(*r.unless, said.traits[0])) for r in fresh])

    def _allow(self, said: Statement, same: list[Rule], kin: list[Rule]) -> None:
        trait = said.traits[0]
        limits = [rule for rule in kin if spans.leaves(rule)]
        wished = [rule for rule in kin if rule.stance == "wanted"]
        if said.act == "accepted" and not (same or wished or limits):
            self._add(said, "wanted", same, kin)
            return
        if isinstance(trait, Amount):
            # "Up to 80 is fine" sets a limit, and "over 50 is fine" lifts one.
            if trait.most is not None:
                self._add(said, "wanted", same, kin)
            else:
                self._swap(
                    [rule for rule in limits if not open_ends(spans.leaves(rule) or trait.ends)[1]]
                )
            return
        lifted = ("unwanted", "seen") if isinstance(trait, Title) else ("unwanted",)
        bans = [r for r in same if r.stance in lifted or (r.quota and r.quota.least is None)]
        if isinstance(trait, Years) and limits:
            self._swap([*bans, limits[-1]], spans.widened(limits[-1], trait))
            return
        self._swap(bans)
        # After "only comedies", "dramas are fine too" widens the choice.
        if wished and set(map(id, wished)).isdisjoint(map(id, same)):
            self._swap([], [self._rule("wanted", said)])

    def _add(self, said: Statement, stance: Stance, same: list[Rule], kin: list[Rule]) -> None:
        """A new wish takes the place of the earlier turns' on its subject: "now a comedy"."""
        new = self._rule(stance, said)
        if self._source == "assistant" and same:
            return
        if isinstance(said.traits[0], Span) and len(said.traits) == 1:
            is_old = [_is_in(rule, self._replaceable) for rule in kin]
            same = [r for r, old in zip(kin, is_old, strict=True) if spans.gives_way(r, new, old)]
        elif stance == "wanted":
            same = same + [r for r in kin if r.stance == "wanted" and _is_in(r, self._replaceable)]
        if new.title and same:
            # Of several meanings, a year may have told which is meant, then or now.
            surest = min([new, *same], key=lambda rule: len(rule.title.ids) if rule.title else 0)
            stance = next((rule.stance for rule in same if _outlasts(rule, new)), new.stance)
            new = _changed(new, stance=stance, traits=surest.traits)
        elif any(_outlasts(rule, new) or self._is_own_ban(rule, new) for rule in same):
            return
        self._swap([rule for rule in same if not _are_two_ends(rule, new)], [new])

    def _is_own_ban(self, rule: Rule, new: Rule) -> bool:
        """A system prompt does not change its mind: if it seems to, it was misread."""
        is_fresh = self._source == "system" and not _is_in(rule, self._before_this_turn)
        return is_fresh and (rule.stance, new.stance) == ("unwanted", "wanted")

    def _rule(self, stance: Stance, said: Statement) -> Rule:
        return Rule(
            stance=stance,
            traits=said.traits,
            source=self._source,
            quota=said.quota,
            is_either=said.is_either,
        )

    def _own(self, rules: Iterable[Rule]) -> list[Rule]:
        return [rule for rule in rules if (rule.source == "system") == (self._source == "system")]

    def _swap(self, gone: list[Rule], new: Iterable[Rule] = ()) -> None:
        self.standing.swap(gone, new)
        self._has_changed = True


def _subjects(rule: Rule) -> tuple[str, ...]:
    return rule.traits[0].subject, *(["quota"] if rule.quota else [])


def _was_wanted(rules: Iterable[Rule], said: Statement) -> bool:
    """In "dramas instead of comedies", the old wish has already given way."""
    return any(rule.stance == "wanted" and rule.overlaps(said.traits) for rule in rules)


def _outlasts(rule: Rule, new: Rule) -> bool:
    """A passing "I do love horror" lifts no ban. Of a title, the last opinion counts."""
    if new.title and new.stance == "liked":
        return False
    return _FIRMNESS[rule.stance] > _FIRMNESS[new.stance]


def _are_two_ends(rule: Rule, new: Rule) -> bool:
    """ "At least two" and "at most four" stand together."""
    if not (rule.quota and new.quota) or rule.quota.is_share != new.quota.is_share:
        return False
    lower, upper = sorted((rule.quota, new.quota), key=lambda quota: quota.least is None)
    if lower.most is not None or upper.least is not None:
        return False
    return (lower.least or 0) <= (upper.most or 0)


def _changed(rule: Rule, **changes: object) -> Rule:
    return rule.model_copy(update=changes)


def _is_in(rule: Rule, rules: Rules) -> bool:
    return id(rule) in rules
