"""Differential privacy for each user: DP-SGD in which a user, not a lesson, is the record.

The accountant assumes three things of a step. Each user is drawn independently, with a fixed
chance. One user moves the sum by at most the clip. The noise is Gaussian, and secret.
"""

import math
import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import compress

import numpy as np
import torch
from opacus.accountants import RDPAccountant
from opacus.accountants.utils import get_noise_multiplier
from scipy.special import ndtri

from recvet.core.errors import InputError
from recvet.stats.betting import Floats
from recvet.training.federation.outcome import Spending
from recvet.training.federation.settings import Privacy
from recvet.training.lessons import Lesson
from recvet.training.network import Network

_BITS = 52


@cache
def spending(privacy: Privacy, steps: int, trainings: int) -> Spending:
    """The least noise that meets the target. A user is in one client, so its `steps` count."""
    rate, delta = privacy.sample_rate, privacy.delta

    def epsilon_after(count: int) -> float:
        accountant = RDPAccountant()
        accountant.history = [(noise, rate, count)]
        return float(accountant.get_epsilon(delta))

    # Opacus warns where more orders might give a smaller ε. The one that it gives still holds.
    with warnings.catch_warnings(action="ignore"):
        try:
            noise = get_noise_multiplier(
                target_epsilon=privacy.epsilon, target_delta=delta, sample_rate=rate, steps=steps
            )
        except ValueError:
            raise InputError(
                f"The accountant cannot reach ε = {privacy.epsilon:g} with any noise. Raise "
                "train.federation.privacy.epsilon."
            ) from None
        return Spending(
            epsilon=epsilon_after(steps),
            delta=delta,
            noise=noise,
            steps=steps,
            trainings=trainings,
            epsilon_of_all=epsilon_after(trainings * steps),
        )


class Noising:
    """Sets a network's gradients to a noisy sum over some of the users."""

    def __init__(
        self, network: Network, privacy: Privacy, noise: float, consistency: float
    ) -> None:
        self.privacy, self._noise = privacy, noise
        self._network, self._consistency = network, consistency
        self._parameters = list(network.parameters.values())
        self._sizes = [parameter.numel() for parameter in self._parameters]

    def set_gradients(
        self, users: Sequence[str], lessons_of: Callable[[str], Sequence[Lesson]]
    ) -> None:
        """`lessons_of` must rest on that user's data alone. Nobody drawn still gives noise."""
        total = self._clipped_sum(map(lessons_of, drawn(users, self.privacy.sample_rate)))
        noisy = total + self._noise * self.privacy.clip * gaussian(len(total))
        # Adam needs no mean, so the number of users stays out of it.
        parts = torch.from_numpy(noisy / self.privacy.clip).float().split(self._sizes)
        for parameter, part in zip(self._parameters, parts, strict=True):
            parameter.grad = part.view_as(parameter).to(parameter)

    def _clipped_sum(self, users: Iterable[Sequence[Lesson]]) -> Floats:
        total, clip = np.zeros(sum(self._sizes)), self.privacy.clip
        for lessons in filter(None, users):
            loss = self._network.losses(lessons, self._consistency).mean()
            parts = torch.autograd.grad(loss, self._parameters, materialize_grads=True)
            gradient = torch.cat([part.flatten() for part in parts]).cpu().double().numpy()
            # One that is no number counts as 0: to stop, or to pass it on, would tell of the user.
            if math.isfinite(length := float(np.linalg.norm(gradient))):
                total += gradient * (clip / max(length, clip))
        return total


def drawn(users: Sequence[str], rate: float) -> list[str]:
    """Poisson sampling: each user on their own, so that there may be none."""
    return list(compress(users, _uniform(len(users)) < rate))


def gaussian(size: int) -> Floats:
    """A sum of two, since a single draw reaches only some of the floating-point numbers."""
    return np.asarray((ndtri(_uniform(size)) + ndtri(_uniform(size))) / math.sqrt(2))


def _uniform(size: int) -> Floats:
    """From the operating system's secure source. No seed can repeat it."""
    whole = np.frombuffer(os.urandom(8 * size), np.uint64) >> np.uint64(64 - _BITS)
    return np.asarray((whole + 0.5) / 2**_BITS)
