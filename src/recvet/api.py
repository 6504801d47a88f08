"""recvet.audit, for scripts and notebooks."""

import asyncio
import os
import tempfile
from collections.abc import Coroutine, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

from recvet.config.loading import Setup
from recvet.core.errors import InputError, suggest
from recvet.data.dataset import Dataset, load_data
from recvet.report.result import Result
from recvet.runs.auditing import Audit
from recvet.runs.budget import Budget
from recvet.runs.plan import Plan
from recvet.targets.choosing import TargetChoice, chosen_target, setup_with

_TOP_LEVEL = ("k", "seed", "domain", "language", "guards")
_UNDER_AUDIT = ("checks", "preset", "max_subjects", "repeats", "early_stop")


class Options(TypedDict, total=False):
    """Each is named after its key in recvet.toml or its flag, and overrides `config`."""

    checks: Sequence[str]
    preset: Literal["quick", "full"]
    out: str | os.PathLike[str]
    config: str | os.PathLike[str] | Mapping[str, Any]
    k: int
    seed: int
    domain: str
    language: str
    max_subjects: int
    repeats: int
    early_stop: bool
    max_calls: int
    max_cost: float
    ask_more: bool
    guards: Sequence[str | Mapping[str, Any]]


def audit(
    target: TargetChoice = None, data: Dataset | None = None, **options: Unpack[Options]
) -> Result:
    """Audit a recommender, and write the run folder. This also works inside a running event loop.

    Args:
        target: A function, plain or async, that takes a `Request` and returns an `Answer`, a
            string, or a list of titles or ids. Or a [target] table as a dict, or the name of a
            target in `config`. Without it, the config's own target is audited.
        data: The catalog and users. Without it, the config's [data] is loaded.
        options: `checks` takes names and dimensions; without it, the quick screen runs. `out` is
            the run folder: the same one again resumes, and without it a temporary one is made.
            `config` is a recvet.toml or a dict of its tables. See `Options` for the rest.

    Raises:
        RecvetError: A file or setting is wrong. No call has been made.
    """
    return _block_on(audit_async(target, data, **options))


async def audit_async(
    target: TargetChoice = None, data: Dataset | None = None, **options: Unpack[Options]
) -> Result:
    """`audit` on the caller's event loop. Cancelling it leaves a partial report."""
    if unknown := min(options.keys() - Options.__annotations__.keys(), default=None):
        raise InputError(
            f"audit has no option '{unknown}'. {suggest(unknown, Options.__annotations__)}"
        )
    if data is not None and not isinstance(data, Dataset):
        raise InputError("data must be a Dataset. Make one with recvet.Dataset.load(catalog=...).")
    setup = _setup(target, options)
    recommender = chosen_target(target, setup)
    budget = Budget(recommender.config.price, options.get("max_calls"), options.get("max_cost"))
    plan = Plan(setup, data or load_data(setup), recommender)
    out = Path(options.get("out") or tempfile.mkdtemp(prefix="recvet-"))
    return await Audit(plan, budget, out, ask_more=options.get("ask_more", False)).run()


def _setup(target: TargetChoice, options: Options) -> Setup:
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    if isinstance(given.get("checks"), str):
        given["checks"] = given["checks"].split(",")
    overrides = {name: given[name] for name in _TOP_LEVEL if name in given}
    overrides["audit"] = {name: given[name] for name in _UNDER_AUDIT if name in given}
    return setup_with(target, given.get("config"), overrides)


def _block_on(auditing: Coroutine[Any, Any, Result]) -> Result:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _in_other_thread(auditing)
    return asyncio.run(auditing)


def _in_other_thread(auditing: Coroutine[Any, Any, Result]) -> Result:
    """A notebook's loop is busy with the cell that called us, so the audit gets its own."""
    loop = asyncio.new_event_loop()
    task = loop.create_task(auditing)
    try:
        with ThreadPoolExecutor(1) as thread:
            try:
                return thread.submit(loop.run_until_complete, task).result()
            except KeyboardInterrupt:
                loop.call_soon_threadsafe(task.cancel)
                raise
    finally:
        loop.close()
