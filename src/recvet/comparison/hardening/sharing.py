"""Paying once for a call that several audits make."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property

from recvet.core.messages import Answer, Request
from recvet.runs.calls import Call
from recvet.runs.plan import Plan
from recvet.runs.store import Store
from recvet.runs.switchboard import calls_to
from recvet.targets.guarded import UNGUARDED


class SharedMemory:
    """An audit's own store, backed by a pool of all that any audit has had from a model."""

    def __init__(self, plan: Plan, own: Store, pool: Store) -> None:
        self._own, self._pool, self._is_guarded = own, pool, plan.is_guarded
        self._plan = plan
        self._is_off = False

    def answer(self, key: str) -> Answer | None:
        return None if self._is_off else self._own.answer(key) or self._pool.answer(key)

    def save_answers(self, answers: Iterable[tuple[Call, Answer]]) -> None:
        if not self._is_off:
            answered = list(answers)
            self._own.save_answers(answered)
            self._pool.save_answers((c, a) for call, a in answered for c in self._as_pooled(call))

    @contextmanager
    def switched_off(self) -> Iterator[None]:
        self._is_off = True
        try:
            yield
        finally:
            self._is_off = False

    @cached_property
    def _through_guards(self) -> Callable[[Request], Call]:
        return calls_to(UNGUARDED, self._plan.target, self._plan.training_data)

    def _as_pooled(self, call: Call) -> Iterator[Call]:
        if call.helper is not None or not self._is_guarded:
            yield call
        if call.helper is None and not (self._is_guarded or call.in_episode or call.refit):
            # Guards that pass this request on unchanged will look for it under this key.
            yield self._through_guards(call.request)
