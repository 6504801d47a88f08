"""Giving each item its chance of being liked, and withholding those whose chance is too low."""

from typing import Literal

import numpy as np
from pydantic import Field

from recvet.core.errors import suggest
from recvet.core.messages import Answer, Item, Request
from recvet.guards.base import Guard, Inner, Rehearsal, Settings, Stage
from recvet.guards.case import Case, with_items
from recvet.guards.confidence.calibrator import Calibrator, Judged
from recvet.guards.confidence.policy import NEVER, Policy, Record, Trait
from recvet.guards.confidence.signals import signals_of
from recvet.guards.validation import FEWEST_USERS, Observer, Validation


class ConfidenceSettings(Settings):
    by: str = "history"
    users: int = Field(300, ge=FEWEST_USERS, strict=True)
    risk: float | None = Field(None, gt=0, lt=1)
    certainty: float = Field(0.9, ge=0.5, lt=1)
    below: Literal["abstain", "fallback"] = "abstain"


class Confidence(Guard):
    name = "confidence"
    stage = Stage.CONFIDENCE
    settings_model = ConfidenceSettings

    async def fit(self, rehearse: Rehearsal) -> None:
        settings, offers = self.settings, self.kit.setup.config.candidates
        validation = Validation(self.kit, "'confidence'", settings.users, offers)
        users = self.kit.data.users
        known = ["history", "none", *(() if users is None else users.drop("user").columns)]
        if settings.by not in known:
            raise validation.error(
                f"finds no '{settings.by}' in data.users. {suggest(settings.by, known)}"
            )
        recorder = _Recorder(validation, settings.by)

        def fit() -> Policy:
            # In the seeded order, and not in that in which the answers came.
            records = [r for s in validation.subjects if (r := recorder.records.get(s.id))]
            if len(records) < FEWEST_USERS:
                raise validation.error(f"needs {FEWEST_USERS} answers, and got {len(records)}.")
            if not any(len(record.listed.hits) for record in records):
                raise validation.error("got no answer that names a catalog item. Add 'ground'.")
            return Policy.fit(records, settings.risk, settings.certainty)

        requests = [subject.request for subject in validation.subjects]
        policy = self._policy = await validation.fitted(Policy, rehearse, recorder, requests, fit)
        if set(policy.thresholds.values()) == {NEVER}:
            raise validation.error(
                f"cannot show a risk of {settings.risk:g} on {len(requests):,} users. The least "
                f"is about {policy.least_risk:.2f}. More users, or fewer groups, may lower it."
            )
        self.kit.notices += [f"'confidence': {notice}" for notice in policy.notices]
        if settings.risk is None and "below" in settings.model_fields_set:
            self.kit.notices.append("'confidence' has no risk set, and so withholds nothing.")
        if offers and offers.plant_held_out:
            self.kit.notices.append(
                "'confidence' is calibrated with plant_held_out, and so is too sure of real offers."
            )

    async def __call__(self, case: Case, request: Request, inner: Inner) -> Answer:
        answer = await inner(request)
        if not (listed := case.items(answer, request)[: request.k]):
            return answer
        # The group stays out of the trace, and so does its threshold.
        group = self._policy.group_of(_trait(case, self.settings.by))
        items = _rated(case, request, listed, self._policy.listed, group)
        self.note(case, "calibrated", count=len(items))
        if self.settings.risk is None:
            return with_items(answer, items)
        threshold = self._policy.threshold(group)
        kept = [item for item in items if (item.confidence or 0) > threshold]
        if gaps := len(items) - len(kept):
            self.note(case, "withheld", count=gaps, why="too unlikely to be liked")
            kept += self._replacements(case, request, listed, gaps, group)
            # No guard further out is to put back what was withheld, or to fill an abstention.
            is_open = np.full(len(case.allowed), self.settings.below == "fallback")
            is_open[case.rows(listed)] = False
            is_open[case.rows(kept)] = True
            case.narrow(is_open)
        return with_items(answer, kept)

    def _replacements(
        self, case: Case, request: Request, listed: list[Item], count: int, group: str
    ) -> list[Item]:
        if self.settings.below == "abstain":
            return []
        if spare := case.fallback_items(request, case.spare(request, count, listed)):
            self.note(case, "filled", items=[item.id for item in spare])
        return _rated(case, request, spare, self._policy.spare, group)


class _Recorder(Observer):
    stage = Stage.CONFIDENCE

    def __init__(self, validation: Validation, by: str) -> None:
        super().__init__(validation)
        self._by = by
        self.records: dict[str | None, Record] = {}

    async def __call__(self, case: Case, request: Request, inner: Inner) -> Answer:
        answer = await inner(request)
        self.answers += 1
        listed = case.items(answer, request)[: request.k]
        spare = case.fallback_items(request, case.spare(request, request.k, listed))
        judged = (self._judged(case, request, items) for items in (listed, spare))
        trait = _trait(case, self._by, self.validation.stretch)
        self.records[case.asked.user.id] = Record(trait, *judged)
        return answer

    def _judged(self, case: Case, request: Request, items: list[Item]) -> Judged:
        places, values = signals_of(case, request, items, self.validation.stretch)
        liked = self.validation.liked(case)
        return Judged(values, np.array([items[place].id in liked for place in places], np.float64))


def _trait(case: Case, by: str, stretch: float = 1) -> Trait:
    if by == "history":
        return round(stretch * len(case.past(case.asked.user).rows))
    return None if by == "none" else case.asked.user.attributes.get(by)


def _rated(
    case: Case, request: Request, items: list[Item], calibrator: Calibrator, group: str
) -> list[Item]:
    """An item that is not in the catalog, was seen, or is a repeat has no chance."""
    places, values = signals_of(case, request, items)
    chances = dict(zip(places, calibrator.chances(values, group).tolist(), strict=True))
    return [
        item.model_copy(update={"confidence": chances.get(place, 0.0)})
        for place, item in enumerate(items)
    ]
