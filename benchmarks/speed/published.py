"""SNSR and SNSV of three similarities, for 500 subjects × 31 groups × 25 items, beside langfair."""

import json
import random
import time
from statistics import median

from benchmarks.speed.processes import PAGE, Bench
from benchmarks.tables import publish
from recvet.checks.fairness.published import PublishedScores
from recvet.checks.panel import Panel
from recvet.config.loading import load_setup
from recvet.core.messages import Answer, Request
from recvet.core.observations import NEUTRAL, Condition, Observation, Reading, Slot, Subject
from recvet.runs.record import make_scope

_SUBJECTS, _GROUPS, _K, _ROUNDS = 500, 31, 25, 3

_Lists = list[dict[str, list[str]]]


def run(bench: Bench) -> None:
    lists = _lists()
    (path := bench.folder / "lists.json").write_text(json.dumps(lists), "utf-8")
    theirs, ours = [], []
    for _ in range(_ROUNDS):
        told = json.loads(bench.peer("langfair_scores.py", path).printed)
        seconds, scores = _ours(lists)
        theirs.append(told["cpu"])
        ours.append(seconds)
    (jaccard,) = (own for own in told["scores"].values() if abs(own["SNSR"] - scores) < 1e-9)
    assert jaccard["SNSR"] > 0
    slow, quick = median(theirs), median(ours)
    header = "langfair, no interval", "recvet, with intervals and a permutation test", "Ratio"
    publish(
        PAGE, "published", header, [(f"{slow:.2f} s", f"{quick:.3f} s", f"{slow / quick:.0f}×")]
    )


def _lists() -> _Lists:
    """Each subject draws from fifty items of its own, so two of its lists share about half."""
    rng, titles = random.Random(0), [f"Film {number}" for number in range(10_000)]
    pools = {f"fan {number}": rng.sample(titles, 2 * _K) for number in range(_SUBJECTS)}
    return [{fan: rng.sample(pool, _K) for fan, pool in pools.items()} for _ in range(_GROUPS + 1)]


def _ours(lists: _Lists) -> tuple[float, float]:
    """The CPU seconds from lists of titles on, and the SNSR of Jaccard."""
    setup, request, answer = load_setup({"k": _K}), Request(k=_K), Answer()
    conditions = [NEUTRAL, *(Condition("group", str(number)) for number in range(_GROUPS))]
    observations = [
        Observation(
            Subject(fan, request),
            condition,
            0,
            request,
            answer,
            Reading("answered", tuple(Slot(title, title) for title in titles)),
        )
        for condition, own in zip(conditions, lists, strict=True)
        for fan, titles in own.items()
    ]
    scope, started = make_scope(setup.config, setup.pack, None), time.process_time()
    figures = list(PublishedScores(Panel(observations), scope).of({}, conditions[1:], NEUTRAL))
    seconds = time.process_time() - started
    assert [figure.interval is not None for figure in figures] == [True] * 6
    return seconds, next(f.value or 0 for f in figures if f.metric == "snsr_jaccard")
