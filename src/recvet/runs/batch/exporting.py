"""Choosing the calls of a batch, and remembering them for the import."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from recvet.checks.judging import skip_reason
from recvet.config.schema import Price
from recvet.core.errors import InputError
from recvet.report.wording import dollars
from recvet.runs.batch.inputs import write_inputs
from recvet.runs.batch.privacy import public_selection, without_secrets
from recvet.runs.budget import Budget, worst_case
from recvet.runs.calls import Call
from recvet.runs.exports import Export, ExportedCall, Selection
from recvet.runs.listing import Bill, Listing, awaits_an_answer, likely_bill, list_calls
from recvet.runs.plan import Plan
from recvet.runs.store import Store
from recvet.targets.base import Target
from recvet.targets.chat import ChatTarget
from recvet.targets.completions import characters_in
from recvet.targets.guarded import GuardedTarget


@dataclass(frozen=True)
class Exported:
    """`awaited` counts the calls that the export before held too, and no import has settled."""

    export: Export
    files: list[Path]
    calls: int
    stored: int
    awaited: int
    bill: Bill
    notices: list[str]


def require_chat(target: Target) -> ChatTarget:
    if isinstance(target, GuardedTarget):
        raise InputError(
            "Guards work on each answer as it comes, so a batch cannot hold their calls. Use "
            "recvet audit, or leave them out with --set guards=[]."
        )
    if not isinstance(target, ChatTarget):
        raise InputError(
            f"A batch needs a chat target, and this one's kind is '{target.config.kind}'. Pick "
            "another with --target, or use recvet audit."
        )
    return target


def batch_price(price: Price | None) -> Price | None:
    return price and Price(**{name: amount / 2 for name, amount in price})


async def export_calls(plan: Plan, budget: Budget, selection: Selection, out: Path) -> Exported:
    target = require_chat(plan.target)
    skipped = [
        f"{name} is skipped: {reason}"
        for name, skips in plan.skips.items()
        if (reason := skip_reason(skips))
    ]
    if not plan.tasks:
        raise InputError(f"There is nothing to ask. {' '.join(skipped)}")
    if budget.caps_tokens:
        target.enforce_output_limit()
    with Store(out) as store:
        listing = await list_calls(plan, store)
        unanswered = {key: c for key, c in listing.unanswered().items() if _can_wait(c)}
        live_only = len(listing.unanswered()) - len(unanswered)
        ready = {key for key, call in unanswered.items() if not awaits_an_answer(call)}
        calls = _within_caps(_by_subject(listing, ready), target, budget)
        export = Export(
            selection=public_selection(selection),
            over_cap=len(ready) - len(calls),
            follow_ups=len(unanswered) - len(ready),
        )
        awaited = len(store.outstanding("waiting") & {call.key for call in calls})
        # The store comes first: a file whose answers it could not take would be paid in vain.
        store.save_export(export, {call.key: _remembered(call, target, budget) for call in calls})
        secret = _secret_params(target)
        files = write_inputs(out / "batch", {c.key: _body(c, target, secret) for c in calls})
    notices = [f"A secret in params.{name} was left out of the files." for name in secret]
    if live_only:
        notices.append(
            f"{live_only:,} calls rely on memory or go to a judge, and must be asked live."
        )
    bill = likely_bill(calls, target, budget.price)
    notices += [*plan.notices(), *skipped]
    return Exported(export, files, len(calls), len(listing.stored), awaited, bill, notices)


def _can_wait(call: Call) -> bool:
    return not call.in_episode and call.helper is None


def _by_subject(listing: Listing, wanted: set[str]) -> Iterator[list[Call]]:
    """Every check's first subject, then every second one: any start of this can be judged."""
    left = set(wanted)
    for calls in chain.from_iterable(zip_longest(*listing.by_check.values(), fillvalue=())):
        new = {call.key: call for call in calls if call.key in left}
        left.difference_update(new)
        yield list(new.values())


def _within_caps(subjects: Iterator[list[Call]], target: Target, budget: Budget) -> list[Call]:
    """Whole subjects only. No bill arrives on the way, so each call counts at its worst."""
    taken: list[Call] = []
    cost = 0.0
    for calls in subjects:
        cost += sum(
            worst_case(budget.price, c.payload, target.output_limit(c.request)) for c in calls
        )
        if budget.allows(len(taken) + len(calls), cost):
            taken += calls
        elif taken:
            break
        else:
            at_worst = f" and up to {dollars(cost)}" if budget.price else ""
            raise InputError(
                f"The cap is too low for one subject, which takes {len(calls):,} call(s)"
                f"{at_worst}. Raise it."
            )
    return taken


def _remembered(call: Call, target: ChatTarget, budget: Budget) -> ExportedCall:
    return ExportedCall(
        request=call.request,
        prompt_characters=characters_in(call.payload),
        imposed_limit=target.imposed_limit(call.request),
        price=budget.price,
    )


def _secret_params(target: ChatTarget) -> list[str]:
    public = without_secrets(target.params)
    return [name for name, value in target.params.items() if public.get(name) != value]


def _body(call: Call, target: ChatTarget, secret: list[str]) -> dict[str, Any]:
    body = target.body(call.payload, call.request)
    public: dict[str, Any] = without_secrets({name: body.pop(name) for name in secret})
    return body | public
