"""Gradient steps on a network, with a state that can be put away and taken up again."""

import math

import numpy as np
import torch
from torch import Tensor

from recvet.core.errors import InputError
from recvet.recommenders.base import Arrays
from recvet.training.network import Network

_PACE_OF_TABLES = 30
_WARMING_SHARE = 0.05
_LONGEST_GRADIENT = 1.0


class Descent:
    """Adam, with a rate that rises briefly and then falls to 0 over `steps`."""

    def __init__(self, network: Network, learning_rate: float, steps: int) -> None:
        self.step, self._steps, self._network = 0, steps, network
        tables = {f"head.{name}" for name in network.head.tables}
        self._rates = [learning_rate, learning_rate * _PACE_OF_TABLES]
        groups = [
            {"params": [p for name, p in network.parameters.items() if (name in tables) == side]}
            for side in (False, True)
        ]
        self._adam = torch.optim.Adam(groups, foreach=True)

    def lower(self, loss: Tensor) -> float:
        if not math.isfinite(value := float(loss.detach())):
            raise InputError("The loss is no longer a number. Lower train.learning_rate.")
        self._adam.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self._network.parameters.values(), _LONGEST_GRADIENT)
        self.follow_gradients()
        return value

    def follow_gradients(self) -> None:
        """One step along what the parameters' `grad` holds."""
        rising = (self.step + 1) / (_WARMING_SHARE * self._steps)
        for group, rate in zip(self._adam.param_groups, self._rates, strict=True):
            group["lr"] = rate * min(rising, 1 - self.step / self._steps)
        self._adam.step()
        self.step += 1

    def state(self) -> Arrays:
        moments = {
            f"{moment}/{name}": values.cpu().numpy().copy()
            for name, parameter in self._network.parameters.items()
            for moment, values in self._adam.state.get(parameter, {}).items()
        }
        return {**self._network.weights(), **moments, "step": np.array(self.step)}

    def resume(self, state: Arrays) -> None:
        self._network.take(state)
        self.step = int(state["step"])
        for key, values in state.items():
            moment, _, name = key.partition("/")
            if name:
                parameter = self._network.parameters[name]
                device = "cpu" if moment == "step" else parameter.device
                self._adam.state[parameter][moment] = torch.tensor(values, device=device)
