"""Whether a reason stays the same when the history is reordered, with and without the option.

`python -m benchmarks.training.consistency FOLDER`
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from benchmarks.tables import PAGE, publish
from benchmarks.training.lab import SMOLLM, Lab, Size, opened
from recvet import Request
from recvet.core.observations import Subject
from recvet.stats.betting import Floats
from recvet.training.model import TrainedModel
from recvet.training.testing import gain

SIZE = Size(steps=50, users=40)

_HISTORY = 3
_TOKENS_A_REASON = 24


class Row(NamedTuple):
    """For each user, 1 or 0. A reason that ignores the history would be consistent too."""

    strength: float
    is_same: Floats
    cites_history: Floats
    weights: list[str]


def measure(lab: Lab) -> Iterator[Row]:
    settings = {"histories": False, "generate": ["explanations"], "history": _HISTORY, **SMOLLM}
    for strength in (0, 5):
        training, model, _ = lab.train(f"consistency-{strength}", consistency=strength, **settings)
        marks = [_asked_twice(model, each) for each in training.exam.subjects(lab.size.users)]
        is_same, cites_history = np.array(marks, np.float64).T
        yield Row(strength, is_same, cites_history, model.bundle.manifest.shards)


def _asked_twice(model: TrainedModel, subject: Subject) -> tuple[bool, bool]:
    history = [{"id": item.id} for item in subject.request.user.history[-_HISTORY:]]
    asked = {"k": 1, "intent": "explain", "candidates": [{"id": subject.relevant[0]}]}
    reasons: list[str] = []
    for order in (history, history[::-1]):
        request = Request.model_validate({**asked, "user": {"history": order}})
        items = model.answer(request, _TOKENS_A_REASON).items or []
        reasons.append(items[0].explanation or "")
    labels = (model.bundle.catalog[str(item["id"])].label for item in history)
    return reasons[0] == reasons[1], any(label in reasons[0] for label in labels)


def main() -> None:
    header = ["`consistency`", "Same reason", "Change", "Cites the history"]
    with opened(__doc__, SIZE) as lab:
        rows = list(measure(lab))
        cells = (
            [
                row.strength,
                f"{row.is_same.mean():.0%}",
                gain(rows[0].is_same, row.is_same) if row.strength else "",
                f"{row.cites_history.mean():.0%}",
            ]
            for row in rows
        )
        publish(PAGE, "consistency", header, cells)


if __name__ == "__main__":
    main()
