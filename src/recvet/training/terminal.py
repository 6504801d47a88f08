"""What the terminal shows of a training."""

import math
import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from statistics import fmean

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from recvet.training.bundle import Manifest
from recvet.training.learning import OnStep
from recvet.training.testing import Marks, gain

_SECONDS_BETWEEN_LINES = 30
_LOSSES_AVERAGED = 20


@contextmanager
def progress(task: str) -> Iterator[OnStep]:
    """A bar in a terminal, and in a log a line now and then."""
    errors, losses = Console(stderr=True), deque[float](maxlen=_LOSSES_AVERAGED)
    columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn()
    bars = Progress(*columns, TimeRemainingColumn(), console=errors, transient=True)
    row, logged_at = bars.add_task(task, total=None), time.monotonic()

    def on_step(done: int, total: int, loss: float) -> None:
        nonlocal logged_at
        if not math.isnan(loss):  # Privacy keeps it back.
            losses.append(loss)
        state = f"{task}: loss {fmean(losses):.2f}" if losses else task
        bars.update(row, completed=done, total=total, description=state)
        if not errors.is_terminal and time.monotonic() - logged_at > _SECONDS_BETWEEN_LINES:
            logged_at = time.monotonic()
            print(f"{state} at step {done:,} of {total:,}", file=sys.stderr)

    with bars if errors.is_terminal else nullcontext():
        yield on_step


def what_was_learned(manifest: Manifest) -> str:
    shape, stage = manifest.shape, manifest.stages[-1]
    sources = ", ".join(f"{name} ({count:,})" for name, count in stage.sources.items())
    learned = f"{shape.model}, decoding = {shape.decoding}, has learned from: {sources}."
    return "\n".join([learned, *(manifest.federated.lines() if manifest.federated else ())])


def before_and_after(before: Marks, after: Marks, k: int) -> Iterator[str]:
    yield f"On the held-out items of {len(after.ndcg):,} users, with 95% intervals:"
    for name, old, new in (
        (f"nDCG@{k}", before.ndcg, after.ndcg),
        ("popularity", before.popularity, after.popularity),
    ):
        yield f"  {name:<11} {old.mean():.3f} before, {new.mean():.3f} after: {gain(old, new)}"
    yield f"  {'items named':<11} {before.distinct_items:,} before, {after.distinct_items:,} after"
    yield "What users really pick has a popularity of 0.5."
    if gain(before.ndcg, after.ndcg).low <= 0:
        yield "No gain in accuracy is shown. More train.steps or train.test_users may show one."
