"""Taking users out of a model's weights, and measuring what that did."""

import time
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from statistics import fmean

from recvet.core.hashing import digest, shard_of
from recvet.core.observations import Subject
from recvet.training.forgetting.ascent import unlearned
from recvet.training.forgetting.receipt import Method, Traces, Unlearning
from recvet.training.learning import OnStep, learn_anew, quietly
from recvet.training.lessons import Lesson, Reply
from recvet.training.model import TrainedModel
from recvet.training.testing import Exam, Marks, gain

ByShard = Mapping[int, Sequence[Lesson]]

_DRAWS_OF_A_HISTORY = 8
_BATCHES_OF_OTHERS = 4
_MOST_RECITALS = 20
_OTHERS_TESTED = 100


class Forgetting:
    """The users must be in the model."""

    def __init__(self, model: TrainedModel, users: Collection[str]) -> None:
        self._model, self._users = model, users
        self._without = model.with_bundle(model.bundle.without(users))
        self._stages, count = range(len(model.bundle.stages)), len(model.bundle.shards)
        self.lessons: dict[int, list[Lesson]] = {}
        for shard in sorted({shard_of(user, count) for user in users}):
            curricula = [model.curriculum(shard, stage) for stage in self._stages]
            parts = (each.of(user, _DRAWS_OF_A_HISTORY) for each in curricula for user in users)
            self.lessons[shard] = [lesson for part in parts for lesson in part]

    def exactly(self, on_step: OnStep = quietly) -> TrainedModel:
        nudged = sorted(set(self._model.bundle.manifest.nudged) - set(map(digest, self._users)))
        model = self._without.with_bundle(self._without.bundle.noting(nudged=nudged))
        return learn_anew(model, list(self.lessons), on_step)

    def approximately(self, steps: int, on_step: OnStep = quietly) -> TrainedModel:
        model, shards = self._without, list(self._without.bundle.shards)
        for shard, own in self.lessons.items():
            others = [model.curriculum(shard, stage) for stage in self._stages]
            shards[shard] = unlearned(model.network, shards[shard], own, others, steps, on_step)
        nudged = sorted({*model.bundle.manifest.nudged, *map(digest, self._users)})
        return model.with_bundle(model.bundle.noting(nudged=nudged).with_shards(shards))

    def carry_out(
        self, method: Method, steps: int, folder: Path, exam: Exam, on_step: OnStep
    ) -> Unlearning:
        """The folder is changed last, so an interruption leaves the model as it was."""
        started, old = time.perf_counter(), self._model
        new = self.exactly(on_step) if method == "exact" else self.approximately(steps, on_step)
        seconds, tested = time.perf_counter() - started, self._others_to_test(exam)
        before, after = (exam.marks(each.answer, tested) if tested else None for each in (old, new))
        own = [stage.of(self._users.__contains__) for stage in old.bundle.stages]
        unlearning = Unlearning(
            folder=str(folder),
            method=method,
            interactions=sum(len(stage.events) for stage in own),
            examples=sum(len(stage.examples) for stage in own),
            shards_changed=list(self.lessons),
            weights_before=old.bundle.manifest.shards,
            weights_after=new.bundle.manifest.shards,
            seconds=seconds,
            before=self._traces(old, before),
            after=self._traces(new, after),
            others_tested=len(tested),
            change_in_ndcg=gain(before.ndcg, after.ndcg) if before and after else None,
        )
        new.bundle.save(folder)
        return unlearning

    def _others_to_test(self, exam: Exam) -> list[Subject]:
        if exam.held_out is None or self._model.bundle.holds_any(exam.held_out):
            return []
        return [each for each in exam.subjects(_OTHERS_TESTED) if each.id not in self._users]

    def _traces(self, model: TrainedModel, marks: Marks | None) -> Traces:
        others = {}
        for shard in self.lessons:
            curriculum = self._without.curriculum(shard, 0)
            others[shard] = [
                x for step in range(_BATCHES_OF_OTHERS) for x in curriculum.batch(step)
            ]
        lessons = (lesson for own in self.lessons.values() for lesson in own)
        replies = [lesson for lesson in lessons if isinstance(lesson, Reply)][:_MOST_RECITALS]
        return Traces(
            surprise=_surprise(model, self.lessons),
            surprise_of_others=_surprise(model, others),
            recited=sum(_recites(model, reply) for reply in replies),
            replies_tried=len(replies),
            ndcg_of_others=float(marks.ndcg.mean()) if marks else None,
        )


def _surprise(model: TrainedModel, lessons: ByShard) -> float | None:
    surprises = []
    for shard, own in lessons.items():
        model.network.use(model.bundle.shards[shard])
        surprises += model.network.surprises(own)
    return fmean(surprises) if surprises else None


def _recites(model: TrainedModel, reply: Reply) -> bool:
    (tokens,) = model.network.backbone.tokens([reply.text])
    return reply.text.strip() in model.reply(reply.messages, len(tokens) + 1)
