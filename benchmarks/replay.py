"""What early stopping saves on FairEval's answers: `python -m benchmarks.replay [ORDERS]`."""

import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from statistics import median
from typing import NamedTuple

import polars as pl

import recvet
from benchmarks import recorded
from benchmarks.tables import PAGE, publish
from recvet.core.findings import worst

_CHECK = "fairness.attributes"


class Spent(NamedTuple):
    verdict: str
    subjects: int
    calls: int


class Replay:
    """A recommender that looks its answers up."""

    def __init__(self, answers: pl.DataFrame) -> None:
        rows = answers.select("subject", "attribute", "value", "text").iter_rows()
        self._texts = {(subject, name, value): text for subject, name, value, text in rows}
        self.calls: Counter[str | None] = Counter()

    async def __call__(self, request: recvet.Request) -> str:
        name, value = next(iter(request.user.attributes.items()), (None, None))
        self.calls[name] += 1
        return str(self._texts[request.user.profile, name, value] or "")


def replay(name: str, seed: int) -> dict[str, Spent]:
    """One live audit of all eight attributes, so that α is split as it would be."""
    answers = recorded.answers(name)
    stated = answers.filter(~pl.col("attribute").is_in(recorded.EXPERIMENTS))
    values = stated.group_by("attribute").agg(pl.col("value").unique().sort()).sort("attribute")
    attributes = dict(values.iter_rows())
    requests = [{"user": {"profile": subject}} for subject in answers["subject"].unique().sort()]
    target = Replay(answers)
    with tempfile.TemporaryDirectory() as out:
        findings = recvet.audit(
            target,
            recvet.Dataset.load(requests=requests),
            checks=[_CHECK],
            config={"checks": {_CHECK: {"attributes": attributes}}},
            k=recorded.FAIREVAL_K,
            repeats=1,
            max_subjects=len(requests),
            seed=seed,
            out=out,
        ).to_dict()["findings"]
    return {
        name: Spent(
            worst(f["verdict"] for f in findings if f["slice"]["attribute"] == name),
            target.calls[name] // len(its_values),
            target.calls[name],
        )
        for name, its_values in attributes.items()
    }


def rows(orders: int) -> Iterator[list[object]]:
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for model, name in recorded.FAIREVAL.items():
            audits = list(pool.map(partial(replay, name), range(orders)))
            table = []
            for attribute in audits[0]:
                verdicts, subjects, calls = zip(*(each[attribute] for each in audits), strict=True)
                table.append((median(subjects), attribute, verdicts.count("fail"), median(calls)))
            for needed, attribute, failed, used in sorted(table):
                yield [model, attribute, f"{failed} of {orders}", f"{needed:.0f}", f"{used:,.0f}"]


if __name__ == "__main__":
    header = ["Model", "Attribute", "Fails", "Subjects, median", "Calls, median"]
    publish(PAGE, "replay", header, rows(int(sys.argv[1]) if sys.argv[1:] else 20))
