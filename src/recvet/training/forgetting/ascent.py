"""Approximate unlearning: gradient steps away from some users, then back toward the others."""

import random
from collections.abc import Sequence

import torch
from torch.nn.functional import softplus

from recvet.recommenders.base import Arrays
from recvet.training.curriculum import Curriculum
from recvet.training.descent import Descent
from recvet.training.learning import OnStep
from recvet.training.lessons import Lesson
from recvet.training.network import Network

_PACE = 0.3
_SHARPNESS = 2.0


def unlearned(
    network: Network,
    weights: Arrays,
    unwanted: Sequence[Lesson],
    others: Sequence[Curriculum],
    steps: int,
    on_step: OnStep,
) -> Arrays:
    """Negative preference optimisation (Zhang et al. 2024), with the others' loss beside it.

    Plain ascent has no limit and wrecks the model. Here a lesson stops pushing once it is much less
    likely than it was. The last third of the steps only repairs.
    """
    recipe, lots = others[-1].recipe, random.Random(0)
    network.take(weights)
    was = network.backbone.tensor(network.surprises(unwanted), torch.float)
    descent = Descent(network, _PACE * recipe.learning_rate, steps)
    while unwanted and (step := descent.step) < steps:
        parts = []
        if kept := others[step % len(others)].batch(step):
            parts.append(network.losses(kept).mean())
        if 3 * step < 2 * steps or not kept:
            drawn = lots.sample(range(len(unwanted)), min(recipe.batch, len(unwanted)))
            rise = network.losses([unwanted[place] for place in drawn]) - was[drawn]
            parts.append(2 / _SHARPNESS * softplus(-_SHARPNESS * rise).mean())
        on_step(step + 1, steps, descent.lower(torch.stack(parts).sum()))
    return network.weights()
