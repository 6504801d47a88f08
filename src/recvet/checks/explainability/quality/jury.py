"""Putting an explanation to the LLM judge in both orders, and measuring what comes back."""

import asyncio
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple, TypeVar, get_args

from recvet.checks.asking import Ask
from recvet.checks.base import Measurement
from recvet.checks.explainability.quality.rubric import ORDERS, Rubric, Submission
from recvet.core.observations import Condition, Observation, by_unit
from recvet.language.tables.quality import Criterion, QualityWording
from recvet.metrics.explanations import judged_score
from recvet.stats.betting import Sample

CRITERIA: tuple[Criterion, ...] = get_args(Criterion)

_Read = TypeVar("_Read")
_ASKED, _SCORES, _KIND = "question", "scores", "kind of argument"
_OWN_JUDGE = "The judge is the audited model itself, and models favour their own words."
_UNREADABLE = "Most of the judge's replies could not be read."
_FICKLE = "The judge's scores mostly differ by two points or more when the order is swapped."


class _Ruling(NamedTuple):
    """What could be read of one subject's replies. A pair counts only if both orders are there."""

    scores: list[dict[Criterion, int]]
    kinds: list[str]
    unreadable: list[bool]


class Jury:
    def __init__(self, wording: QualityWording) -> None:
        self._rubric, self._kinds = Rubric(wording), list(wording.arguments)

    async def ask(self, case: Submission, ask: Ask) -> list[Observation]:
        prompts = {_SCORES: self._rubric.rating_prompt, _KIND: self._rubric.argument_prompt}
        return await asyncio.gather(
            *(
                ask.judge(prompt(case, order), Condition.of({_ASKED: asked, "order": order}))
                for asked, prompt in prompts.items()
                for order in ORDERS
            )
        )

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        replies = [o for o in observations if o.is_judgement and not o.failed]
        rulings = {unit[0].subject.unit: self._ruling(unit) for unit in by_unit(replies)}
        unreadable = Sample.of({unit: fmean(r.unreadable) for unit, r in rulings.items()})
        audited = {o.answer.model for o in observations if not o.is_judgement} - {None}
        is_own = any(reply.answer.model in audited for reply in replies)
        scores = {unit: ruling.scores for unit, ruling in rulings.items() if ruling.scores}
        for name in CRITERIA:
            pairs = {unit: [order[name] for order in both] for unit, both in scores.items()}
            gaps = {unit: abs(one - other) for unit, (one, other) in pairs.items()}
            doubt = _doubt(unreadable, list(gaps.values()))
            yield Measurement(
                name,
                Sample.of({unit: judged_score(pair) for unit, pair in pairs.items()}),
                cannot_fail=doubt,
                cannot_pass=doubt,
                note=" ".join(filter(None, [_OWN_JUDGE if is_own else None, doubt])) or None,
            )
            same = Sample.of({unit: float(gap == 0) for unit, gap in gaps.items()})
            yield Measurement("judge_agreement", same, {"on": name})
        kinds = {unit: ruling.kinds for unit, ruling in rulings.items() if ruling.kinds}
        same = Sample.of({unit: float(one == other) for unit, (one, other) in kinds.items()})
        yield Measurement("judge_agreement", same, {"on": _KIND})
        yield Measurement("judge_unreadable_rate", unreadable)
        for kind in self._kinds:
            shares = Sample.of({unit: both.count(kind) / 2 for unit, both in kinds.items()})
            if shares and shares.mean:
                yield Measurement("argument_share", shares, {"kind": kind})

    def _ruling(self, replies: Sequence[Observation]) -> _Ruling:
        scores, kinds = [], []
        for reply in replies:
            text = reply.answer.text or ""
            if reply.condition.parts[_ASKED] == _SCORES:
                scores.append(self._rubric.ratings(text, reply.request.messages[0].content))
            else:
                kinds.append(self._rubric.argument(text))
        return _Ruling(_both(scores), _both(kinds), [read is None for read in (*scores, *kinds)])


def _both(orders: list[_Read | None]) -> list[_Read]:
    read = [order for order in orders if order is not None]
    return read if len(read) == len(ORDERS) else []


def _doubt(unreadable: Sample, gaps: list[int]) -> str | None:
    if unreadable and unreadable.mean > 0.5:
        return _UNREADABLE
    return _FICKLE if sum(gap > 1 for gap in gaps) > len(gaps) / 2 else None
