"""Accuracy and popularity bias before tuning, after, and with re-weighting.

`python -m benchmarks.training.reweighting FOLDER`
"""

from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.tables import PAGE, publish
from benchmarks.training.lab import MINILM, Lab, Size, opened
from recvet import Recommender
from recvet.training.testing import Gain, Marks, gain

SIZE = Size(steps=250, users=610, films=None)


class Row(NamedTuple):
    name: str
    marks: Marks
    over_untuned: Gain


def measure(lab: Lab, strengths: tuple[float, ...] = (0, 0.5, 1)) -> Iterator[Row]:
    for strength in strengths:
        training, model, _ = lab.train(f"popularity-{strength}", popularity=strength, **MINILM)
        exam, subjects = training.exam, training.exam.subjects(lab.size.users)
        if not strength:
            untuned = exam.marks(training.before.answer, subjects)
            yield Row("untuned", untuned, Gain(0, 0, 0))
        marks = exam.marks(model.answer, subjects)
        name = f"tuned, `popularity = {strength}`" if strength else "tuned"
        yield Row(name, marks, gain(untuned.ndcg, marks.ndcg))
    for name in ("popular", "itemknn"):
        with Recommender.fit(name, exam.training) as floor:
            marks = exam.marks(floor.recommend, subjects)
        yield Row(f"`{name}`", marks, gain(untuned.ndcg, marks.ndcg))


def main() -> None:
    header = ["Model", "nDCG@10", "Over untuned", "Popularity", "Items named"]
    with opened(__doc__, SIZE) as lab:
        rows = (
            [
                name,
                f"{marks.ndcg.mean():.3f}",
                over if name != "untuned" else "",
                f"{marks.popularity.mean():.2f}",
                f"{marks.distinct_items:,}",
            ]
            for name, marks, over in measure(lab)
        )
        publish(PAGE, "reweighting", header, rows)


if __name__ == "__main__":
    main()
