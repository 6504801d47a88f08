"""The three ways to stay in the catalog, on one language model, beside its free writing.

`python -m benchmarks.training.decoding FOLDER`
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, get_args

from benchmarks.tables import PAGE, publish
from benchmarks.training.lab import SMOLLM, Lab, Size, opened, timed
from recvet import Answer, Item, Recommender, Request
from recvet.core.observations import Subject
from recvet.training.lessons import Script
from recvet.training.model import TrainedModel
from recvet.training.settings import Decoding
from recvet.training.testing import Exam, Marks, gain

SIZE = Size(steps=120, users=150)

_TOKENS_A_TITLE = 10
_SHARE_ASKED_FREELY = 0.1


class Row(NamedTuple):
    name: str
    marks: Marks
    in_catalog: float
    seconds_a_list: float
    seconds_of_training: float = 0


def measure(lab: Lab) -> Iterator[Row]:
    for decoding in get_args(Decoding):
        training, model, seconds = lab.train(decoding, decoding=decoding, **SMOLLM)
        subjects = training.exam.subjects(lab.size.users)
        tested = partial(_tested, lab, training.exam)
        if decoding == "trie":
            yield tested("`trie`, untuned", training.before.answer, subjects)
            few = subjects[: max(round(_SHARE_ASKED_FREELY * len(subjects)), 1)]
            free = partial(_written_freely, training.before)
            yield tested(f"free text, untuned ({len(few)} users)", free, few)
        yield tested(f"`{decoding}`", model.answer, subjects)._replace(seconds_of_training=seconds)
    with Recommender.fit("popular", training.exam.training) as floor:
        yield tested("`popular`", floor.recommend, subjects)


def _tested(
    lab: Lab,
    exam: Exam,
    name: str,
    answer: Callable[[Request], Answer],
    subjects: Sequence[Subject],
) -> Row:
    marks, seconds = timed(lambda: exam.marks(answer, subjects))
    named = [item in (lab.data.catalog or ()) for items in marks.lists for item in items]
    return Row(name, marks, sum(named) / len(named), seconds / len(subjects))


def _written_freely(model: TrainedModel, request: Request) -> Answer:
    """It goes on with the same prompt, and each line is linked as in an audit."""
    inventory, manifest, network = model.inventory, model.bundle.manifest, model.network
    script = Script(inventory, manifest.headings, manifest.shape.history)
    prompt = script.prompt(Request(k=request.k), inventory.past(request.user).liked.tolist())
    network.use(model.bundle.shards[0])
    text, _ = network.backbone.write(network.head.text(prompt).tokens, _TOKENS_A_TITLE * request.k)
    # The last line may be cut off.
    lines = [Item(title=line) for line in text.splitlines()[:-1] if line.strip()][: request.k]
    slots = inventory.reader.read(Answer(items=lines)).slots
    return Answer(items=[Item(id=slot.id or slot.title) for slot in slots])


def _cells(rows: Iterator[Row]) -> Iterator[list[object]]:
    untuned = None
    for row in rows:
        untuned = untuned or row
        is_paired = row is not untuned and len(row.marks.ndcg) == len(untuned.marks.ndcg)
        yield [
            row.name,
            f"{row.in_catalog:.0%}",
            f"{row.marks.ndcg.mean():.3f}",
            gain(untuned.marks.ndcg, row.marks.ndcg) if is_paired else "",
            f"{row.marks.popularity.mean():.2f}",
            f"{row.seconds_a_list:.2f}",
            f"{row.seconds_of_training:.0f}" if row.seconds_of_training else "",
        ]


def main() -> None:
    header = ["Decoding", "In the catalog", "nDCG@10", "Over untuned", "Popularity"]
    with opened(__doc__, SIZE) as lab:
        rows = _cells(measure(lab))
        publish(PAGE, "decoding", [*header, "CPU s a list", "CPU s of training"], rows)


if __name__ == "__main__":
    main()
