"""Taking shards through their stages."""

import math
import time
from collections import Counter
from collections.abc import Callable

from recvet.core.errors import InputError
from recvet.recommenders.base import Arrays
from recvet.training.bundle import Stage
from recvet.training.curriculum import Curriculum
from recvet.training.descent import Descent
from recvet.training.model import TrainedModel
from recvet.training.settings import Source
from recvet.training.unfinished import Unfinished

OnStep = Callable[[int, int, float], None]
"""Told the steps done, the steps in all, and the loss."""

_SECONDS_BETWEEN_SAVES = 30
NO_LESSON = (
    "Nothing in the data can be learned: no user likes an item, and no example names one of the "
    "catalog or has a text that this model can write."
)


def quietly(done: int, total: int, loss: float) -> None:
    pass


def learn_last_stage(
    model: TrainedModel, on_step: OnStep = quietly, unfinished: Unfinished | None = None
) -> TrainedModel:
    if federation := model.bundle.manifest.shape.federation:
        from recvet.training.federation.rounds import Rounds  # Flower is slow to import.

        return Rounds(model, federation, on_step).run(unfinished)
    bundle, shards, sources = model.bundle, [], Counter[Source]()
    count, last = bundle.manifest.shape.shards, len(bundle.stages) - 1
    for shard, start in enumerate(bundle.shards or [model.network.untuned] * count):
        curriculum = model.curriculum(shard, last)
        sources.update({name: len(units) for name, units in curriculum.sources.items()})
        report = _as_part(on_step, shard, count)
        shards.append(_learn(model, shard, curriculum, start, report, unfinished))
    if not sources:
        raise InputError(NO_LESSON)
    *earlier, stage = bundle.manifest.stages
    stages = [*earlier, Stage(recipe=stage.recipe, sources=sources)]
    return model.with_bundle(bundle.noting(stages=stages).with_shards(shards))


def learn_anew(model: TrainedModel, shards: list[int], on_step: OnStep = quietly) -> TrainedModel:
    """These shards start again from the pretrained model, and go through every stage."""
    if model.bundle.manifest.shape.federation:
        return learn_last_stage(model, on_step)
    weights, stages = list(model.bundle.shards), len(model.bundle.stages)
    for place, shard in enumerate(shards):
        weights[shard] = model.network.untuned
        for stage in range(stages):
            report = _as_part(on_step, place * stages + stage, len(shards) * stages)
            curriculum = model.curriculum(shard, stage)
            weights[shard] = _learn(model, shard, curriculum, weights[shard], report)
    return model.with_shards(weights)


def _learn(
    model: TrainedModel,
    shard: int,
    curriculum: Curriculum,
    start: Arrays,
    on_step: OnStep,
    unfinished: Unfinished | None = None,
) -> Arrays:
    network, recipe = model.network, curriculum.recipe
    steps = (
        math.ceil(recipe.steps / model.bundle.manifest.shape.shards) if curriculum.sources else 0
    )
    network.take(start)
    descent, saved_at = Descent(network, recipe.learning_rate, steps), time.monotonic()
    if unfinished and (state := unfinished.state(shard)):
        descent.resume(state)
    while descent.step < steps:
        losses = network.losses(curriculum.batch(descent.step), recipe.consistency)
        loss = descent.lower(losses.mean())
        is_due = descent.step == steps or time.monotonic() - saved_at > _SECONDS_BETWEEN_SAVES
        if unfinished and is_due:
            unfinished.keep(shard, descent.state())
            saved_at = time.monotonic()
        on_step(descent.step, steps, loss)
    return network.weights()


def _as_part(on_step: OnStep, part: int, parts: int) -> OnStep:
    return lambda done, total, loss: on_step(part * total + done, parts * total, loss)
