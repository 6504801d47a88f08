"""Hard caps on calls and cost, and the ledger of what a run has spent."""

import asyncio
import json
import math
from collections.abc import Callable
from typing import Any, NamedTuple

from recvet.config.schema import Price
from recvet.core.errors import InputError, RunStoppedError
from recvet.core.messages import Usage

_TEMPLATE_TOKENS = 32
_BYTES_PER_TOKEN = 4


def payload_bytes(payload: Any) -> int:
    return len(json.dumps(payload, ensure_ascii=False).encode())


def likely_tokens(payload: Any) -> int:
    return math.ceil(payload_bytes(payload) / _BYTES_PER_TOKEN)


def worst_case(price: Price | None, payload: Any, output_limit: int) -> float:
    # No tokenizer makes more tokens than there are bytes.
    return price.of(payload_bytes(payload) + _TEMPLATE_TOKENS, output_limit) if price else 0.0


class Receipt(NamedTuple):
    """For one attempt. `seconds` is None if it gave no answer, and `cost` if that is unknown."""

    helper: str | None
    seconds: float | None
    cost: float | None


class Budget:
    """Each attempt reserves the most that it could cost, so calls in flight cannot break a cap."""

    def __init__(self, price: Price | None, max_calls: int | None, max_cost: float | None) -> None:
        if max_cost is not None and price is None:
            raise InputError(
                "--max-cost needs the target's price. Add price = { input = 0.15, output = 0.60 } "
                "(USD a million tokens) or price = { per_call = 0.002 } to its table."
            )
        if (max_calls or 0) < 0 or not 0 <= (max_cost or 0) < math.inf:
            raise InputError("--max-calls and --max-cost take a number of zero or more.")
        self.price, self.max_calls, self.max_cost = price, max_calls, max_cost
        self._prices = [price]
        self.sent = 0
        self.on_receipt: Callable[[Receipt], None] = lambda _: None
        self._tokens = {"prompt_tokens": 0, "completion_tokens": 0}
        self._usage_is_complete = True
        self._spent = 0.0
        self._dearest: float | None = None
        self._reserved: list[float] = []
        self._settled = asyncio.Event()

    @property
    def caps_tokens(self) -> bool:
        return self.max_cost is not None and self._pays_by_token

    @property
    def usage(self) -> dict[str, int | None]:
        return {name: n if self._usage_is_complete else None for name, n in self._tokens.items()}

    @property
    def cost(self) -> float | None:
        """None if it is unknown, which is not zero."""
        if None in self._prices or (self._pays_by_token and not self._usage_is_complete):
            return None
        return round(self._spent, 10)

    @property
    def charged(self) -> float:
        """What counts against the cap: the cost, or its worst case where that is unknown."""
        return self._spent

    @property
    def _pays_by_token(self) -> bool:
        return any(price and price.by_token for price in self._prices)

    def admit_helper(self, name: str, price: Price | None) -> None:
        """The calls to a judge, or to a recommender's LLM, count against the same caps."""
        if self.max_cost is not None and price is None:
            raise InputError(
                "--max-cost needs the price of every target that is called. Add one to "
                f"[targets.{name}]; for a free model, price = {{ per_call = 0 }}."
            )
        self._prices.append(price)

    def allows(self, calls: int, cost: float) -> bool:
        is_few_enough = self.max_calls is None or calls <= self.max_calls
        return is_few_enough and (self.max_cost is None or cost <= self.max_cost + 1e-12)

    async def reserve(self, at_worst: float) -> float:
        """Wait until this attempt fits under the caps, or raise if it never will."""
        while True:
            if self.max_calls is not None and self.sent >= self.max_calls:
                reached = f"the cap of {self.max_calls:,} calls is reached."
                raise RunStoppedError(reached if self.max_calls else "not every answer is stored.")
            # A server may add a prompt of its own. The first call goes alone, to show that.
            amount = max(at_worst, self._dearest or 0)
            must_wait = self.caps_tokens and self._dearest is None and self._reserved
            total = self._spent + sum(self._reserved) + amount
            if not must_wait and self.allows(self.sent + 1, total):
                self.sent += 1
                self._reserved.append(amount)
                return amount
            if not self._reserved:
                raise RunStoppedError(f"another call could pass the cap of ${self.max_cost:g}.")
            self._settled.clear()
            await self._settled.wait()

    def settle(
        self, reserved: float, usage: Usage | None, price: Price | None, *, billed: bool = True
    ) -> float | None:
        """Replace a reservation with the real cost, and return that. If unknown, keep it whole."""
        self._reserved.remove(reserved)
        self._settled.set()
        tokens = usage.model_dump() if usage else dict.fromkeys(self._tokens, None if billed else 0)
        if None in tokens.values():
            self._usage_is_complete = False
            cost = reserved
        else:
            self._tokens = {
                name: total + (tokens[name] or 0) for name, total in self._tokens.items()
            }
            cost = price.of(**tokens) if price else 0.0
        self._spent += cost
        if billed:
            self._dearest = max(cost, self._dearest or 0)
        return None if price is None or (price.by_token and None in tokens.values()) else cost
