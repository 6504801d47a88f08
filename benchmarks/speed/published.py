"""SNSR and SNSV of three similarities, for 500 subjects × 31 groups × 25 items, beside langfair."""

import json
import math
import random
import time
from functools import cache
from statistics import median

from benchmarks.speed.processes import PAGE, Bench
from benchmarks.tables import publish
from recvet.checks.fairness.published import PublishedScores
from recvet.checks.panel import Panel
from recvet.config.loading import load_setup
from recvet.core.garbage import sweep_seldom
from recvet.core.messages import Answer, Request
from recvet.core.observations import NEUTRAL, Condition, Observation, Reading, Slot, Subject
from recvet.runs.record import make_scope

_SUBJECTS, _GROUPS, _K, _ROUNDS = 500, 31, 25, 5

_Lists = list[dict[str, list[str]]]


def run(bench: Bench) -> None:
    sweep_seldom()
    lists = _lists()
    (path := bench.folder / "lists.json").write_text(json.dumps(lists), "utf-8")
    theirs, ours = [], []
    for _ in range(_ROUNDS):
        told = json.loads(bench.peer("langfair_scores.py", path).printed)
        theirs.append(told["cpu"])
        *seconds, snsr = _ours(lists)
        ours.append(seconds)
    assert any(math.isclose(own["SNSR"], snsr) for own in told["scores"].values())
    slow = median(theirs)
    cells = (
        f"{(quick := median(own)):.2f} s, {slow / quick:.0f}×" for own in zip(*ours, strict=True)
    )
    header = "langfair, no interval", "recvet, from lists of titles", "from answers already read"
    publish(PAGE, "published", header, [(f"{slow:.2f} s", *cells)])


def _lists() -> _Lists:
    """Each subject draws from fifty items of its own, so two of its lists share about half."""
    rng, titles = random.Random(0), [f"Film {number}" for number in range(10_000)]
    pools = {f"fan {number}": rng.sample(titles, 2 * _K) for number in range(_SUBJECTS)}
    return [{fan: rng.sample(pool, _K) for fan, pool in pools.items()} for _ in range(_GROUPS + 1)]


def _ours(lists: _Lists) -> tuple[float, float, float]:
    """The CPU seconds from lists and from observations, and the SNSR of Jaccard."""
    setup, request, answer = load_setup({"k": _K}), Request(k=_K), Answer()
    scope = make_scope(setup.config, setup.pack, None)
    conditions = [NEUTRAL, *(Condition("group", str(number)) for number in range(_GROUPS))]
    started = time.process_time()
    # As in a run, a title has one slot and a fan one subject.
    slot, subject = (
        cache(lambda title: Slot(title, title)),
        cache(lambda fan: Subject(fan, request)),
    )
    observations = [
        Observation(
            subject(fan),
            condition,
            0,
            request,
            answer,
            Reading("answered", tuple(map(slot, titles))),
        )
        for condition, own in zip(conditions, lists, strict=True)
        for fan, titles in own.items()
    ]
    read = time.process_time()
    figures = list(PublishedScores(Panel(observations), scope).of({}, conditions[1:], NEUTRAL))
    ended = time.process_time()
    assert [None not in figure.interval for figure in figures] == [True] * 6
    return ended - started, ended - read, figures[0].value or 0
