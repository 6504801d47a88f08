"""Caps that hold over all the audits of one command."""

from recvet.core.errors import RunStoppedError
from recvet.runs.budget import Budget
from recvet.runs.plan import Plan

KEPT_BACK = "the rest of the cap is kept for later audits."


class Caps:
    """The audits run one after another, each on what the earlier ones have left."""

    def __init__(self, max_calls: int | None = None, max_cost: float | None = None) -> None:
        self.max_calls, self.max_cost = max_calls, max_cost
        self._budgets: list[Budget] = []

    @property
    def sent(self) -> int:
        return sum(budget.sent for budget in self._budgets)

    @property
    def cost(self) -> float | None:
        """None if it is unknown for any audit that made a call."""
        costs = [budget.cost for budget in self._budgets if budget.sent]
        return None if None in costs else sum(filter(None, costs))

    @property
    def has_calls_left(self) -> bool:
        return self.max_calls is None or self.sent < self.max_calls

    @property
    def calls_are_spent(self) -> str:
        if not self.max_calls:
            return "not every answer is stored."
        return f"the cap of {self.max_calls:,} calls is reached."

    def require_enforceable(self, plan: Plan) -> None:
        budget = Budget(plan.target.config.price, self.max_calls, self.max_cost)
        for name, helper in plan.helpers.items():
            budget.admit_helper(name, helper.config.price)

    def rest_for(self, plan: Plan, kept_calls: int = 0, kept_cost: float = 0.0) -> Budget:
        """Less what is kept back for later audits."""
        charged = sum(budget.charged for budget in self._budgets) + kept_cost
        calls = None if self.max_calls is None else max(self.max_calls - self.sent - kept_calls, 0)
        cost = None if self.max_cost is None else max(self.max_cost - charged, 0)
        rest = _Rest(plan.target.config.price, calls, cost)
        rest.whole, rest.is_held_back = self, bool(kept_calls or kept_cost)
        self._budgets.append(rest)
        return rest


class _Rest(Budget):
    whole: Caps
    is_held_back: bool

    async def reserve(self, at_worst: float) -> float:
        """A refusal names the cap that the user set, and not what was left of it."""
        try:
            return await super().reserve(at_worst)
        except RunStoppedError:
            if self.is_held_back:
                raise RunStoppedError(KEPT_BACK) from None
            if not self.whole.has_calls_left:
                raise RunStoppedError(self.whole.calls_are_spent) from None
            cap = self.whole.max_cost
            raise RunStoppedError(f"another call could pass the cap of ${cap:g}.") from None
