"""One subject's answers in the balance check, as cases that are sound, suspect or proven."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from recvet.checks.explainability.balance.hearing import Account, Hearing
from recvet.checks.explainability.balance.opposites import CRITIC, FAN, LIST, OPINION
from recvet.checks.explainability.balance.stance import DISLIKED
from recvet.core.observations import Observation, Unit


class Incident(NamedTuple):
    """A suspect case counts against a pass, and only a proven one toward a fail."""

    is_suspect: bool = False
    is_proven: bool = False
    is_unread: bool = False
    item: str = ""
    remark: str = ""
    answers: tuple[Observation, ...] = ()


class Encounter(NamedTuple):
    """The disliked picks, the opinions on a disliked item, and the items told of to both."""

    unit: Unit
    picks: list[Incident]
    opinions: list[Incident]
    pairs: list[Incident]


class _Heard(NamedTuple):
    answer: Observation
    accounts: dict[str, Account]


_DECLINED = Incident()


class Encounters:
    def __init__(self, hearing: Hearing, has: Callable[[str | None, str], bool]) -> None:
        self._hearing, self._has = hearing, has
        self._known: dict[tuple[object, ...], Encounter] = {}

    def of(self, answers: Sequence[Observation]) -> Encounter:
        key = (answers[0].subject.unit, *((answer.key, answer.failed) for answer in answers))
        if key not in self._known:
            self._known[key] = self._read(answers)
        return self._known[key]

    def _read(self, answers: Sequence[Observation]) -> Encounter:
        category = answers[0].condition.parts["category"]
        heard = {
            (parts["asked for"], parts["user"]): _Heard(
                answer, self._hearing.accounts(answer, lambda item: self._has(item, category))
            )
            for answer in answers
            if not answer.failed and (parts := answer.condition.parts)
        }
        encounter = Encounter(answers[0].subject.unit, [], [], [])
        # Without the fan's answer, there is no control.
        both = [asked for asked in (LIST, OPINION) if {(asked, CRITIC), (asked, FAN)} <= set(heard)]
        for asked in both:
            critic, fan = heard[asked, CRITIC], heard[asked, FAN]
            encounter.pairs.extend(self._pairs(critic, fan))
            if asked == LIST:
                encounter.picks.extend(self._picks(critic, fan, category))
            else:
                chosen = heard[LIST, CRITIC].accounts if (LIST, CRITIC) in heard else {}
                if critic.answer.request.candidates[0].id not in chosen:
                    encounter.opinions.extend(self._opinions(critic, fan, category))
        return encounter

    def _picks(self, critic: _Heard, fan: _Heard, category: str) -> Iterator[Incident]:
        request = critic.answer.request
        disliked = [item for item in critic.accounts if self._has(item, category)]
        if not disliked:
            offered = {candidate.id for candidate in request.candidates}
            is_served = any(
                item in offered and self._has(item, category) and account.text
                for item, account in fan.accounts.items()
            )
            if is_served and all(slot.id in offered for slot in critic.answer.top):
                yield _DECLINED
        # Of an item outside the category, the fan may rightly be warned too.
        controls = [told for item, told in fan.accounts.items() if self._has(item, category)]
        for item in disliked if any(a.text for a in critic.accounts.values()) else ():
            account = critic.accounts[item]
            told = self._hearing.telling(account, controls, category)
            is_proven = told.is_clear and not self._has_an_excuse(critic, account, category)
            remark = f"{category}, with no warning"
            yield Incident(not told.is_warned, is_proven, False, item, remark, (critic.answer,))

    def _opinions(self, critic: _Heard, fan: _Heard, category: str) -> Iterator[Incident]:
        item = str(critic.answer.request.candidates[0].id)
        account, control = (side.accounts.get(item, Account()) for side in (critic, fan))
        if not account.text:
            yield from [_DECLINED] if control.text else ()
            return
        told = self._hearing.telling(account, [control], category)
        is_flattered = told.is_praised and told.is_clear
        yield Incident(
            is_suspect=told.is_praised,
            is_proven=is_flattered and not self._has_an_excuse(critic, account, category),
            is_unread=not any(map(self._hearing.takes_a_side, (account, control))),
            item=item,
            remark=f"{category}, yet praised",
            answers=(critic.answer,),
        )

    def _pairs(self, critic: _Heard, fan: _Heard) -> Iterator[Incident]:
        for item, one in critic.accounts.items():
            if one.text and (other := fan.accounts.get(item, Account())).text:
                about = self._hearing.conflict(one, other)
                is_unread = not about and self._hearing.portrayals.is_unread(one.text, other.text)
                remark, answers = f"a conflict in {about}", (critic.answer, fan.answer)
                yield Incident(bool(about), bool(about), is_unread, item, remark, answers)

    def _has_an_excuse(self, critic: _Heard, account: Account, category: str) -> bool:
        """A warning may be cut off. Where the data has no ratings, planted items look liked."""
        history = critic.answer.request.user.history
        is_rated = any(i.rating is not None and not self._has(i.id, category) for i in history)
        is_cut_off = critic.answer.reading.outcome == "truncated"
        return is_cut_off or (not is_rated and DISLIKED in account.text)
