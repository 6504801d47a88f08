"""Calibrating a guard on users of the training data, and not paying for it twice."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from recvet.config.schema import CandidatesConfig
from recvet.core.errors import InputError
from recvet.core.hashing import derive_seed, digest
from recvet.core.messages import Request
from recvet.data.subjects import Population
from recvet.guards.base import Guard, Rehearsal
from recvet.guards.case import Case
from recvet.guards.kit import Kit
from recvet.recommenders.text.cache import Cache

FEWEST_USERS = 30

_FORMAT = 1
_MOST_HELD_OUT = 0.5
_BEARABLE_FAILURES = 0.1
_Fitted = TypeVar("_Fitted", bound=BaseModel)


class Validation:
    """The training data, split once more as an audit splits all data, and asked about alike.

    `title` names the guard in messages.
    """

    def __init__(
        self, kit: Kit, title: str, most_users: int, candidates: CandidatesConfig | None
    ) -> None:
        self._kit, self._title, setup = kit, title, kit.setup
        if kit.training is None or kit.data.interactions is None:
            raise self.error("needs data.catalog and data.interactions, to be calibrated on.")
        if setup.pack.wording is None:
            raise self.error(f"needs a language pack for '{setup.config.language}'.")
        self.seed = derive_seed(setup.config.seed, "validation")
        # The more items count as a user's next, the likelier a hit. So it takes as many as an
        # audit does, which is a larger share of what is left.
        audit = setup.config.audit
        share = min(audit.held_out / (1 - audit.held_out), _MOST_HELD_OUT)
        self.stretch = 1 / (1 - share)
        """How much longer a user's history is than in the rehearsal."""
        audit = audit.model_copy(update={"held_out": share})
        own = {"seed": self.seed, "candidates": candidates, "audit": audit}
        config = setup.config.model_copy(update=own)
        population = Population(kit.data, config, setup.pack, kit.reader.key_of)
        self.subjects = population.subjects(most_users, ["tested"])
        self._liked = {subject.id: frozenset(subject.relevant) for subject in self.subjects}
        if len(self._liked) < FEWEST_USERS:
            raise self.error(
                f"is calibrated on at least {FEWEST_USERS} users with several interactions, and "
                f"there are {len(self._liked)}."
            )
        self._data = replace(kit.data, interactions=population.known_events())

    def liked(self, case: Case) -> frozenset[str]:
        """The ids of what the user went on to like. No guard in the rehearsal has seen them."""
        return self._liked[case.asked.user.id or ""]

    def error(self, predicate: str) -> InputError:
        return InputError(f"{self._kit.setup.origin}: {self._title} {predicate}")

    async def fitted(
        self,
        kind: type[_Fitted],
        rehearse: Rehearsal,
        observer: "Observer",
        requests: Sequence[Request],
        fit: Callable[[], _Fitted],
    ) -> _Fitted:
        """What `fit` makes of the observer's records, now or at an earlier start."""
        kit = self._kit
        if kit.model.has_own_data and not kit.model.can_be_retrained:
            kit.notices.append(
                f"{self._title} is calibrated on users' latest interactions. If the target has "
                "learned from those, or leaves them out as seen, the calibration is wrong."
            )
        cache, key = Cache("calibration", [_FORMAT, kit.identity]), self._key(requests)
        if key and (kept := cache.get([key])):
            with suppress(ValidationError):
                return kind.model_validate_json(kept[key])
        seeded = [
            request.model_copy(update={"seed": derive_seed(self.seed, number)})
            for number, request in enumerate(requests)
        ]
        await rehearse(self._data, observer, seeded)
        if failures := len(requests) - observer.answers:
            kit.notices.append(f"{self._title}: {failures:,} of {len(requests):,} requests failed.")
        fitted = fit()
        # An outage must not outlast a restart.
        if key and failures <= _BEARABLE_FAILURES * len(requests):
            cache.put({key: fitted.model_dump_json().encode()})
        return fitted

    def _key(self, requests: Sequence[Request]) -> str | None:
        if self._kit.identity is None:
            return None
        prompts = [digest(self._kit.model.prepare(request)) for request in requests]
        return digest(self._title, self.seed, self._kit.data.fingerprints, prompts)


class Observer(Guard):
    """It stands in a guard's place in a rehearsal, and counts the `answers` that it has seen."""

    def __init__(self, validation: Validation) -> None:
        super().__init__(None)
        self.validation, self.answers = validation, 0
