"""The server's side: rounds of averaging, and then each client's private part."""

from collections import Counter

import numpy as np
from flwr.app import ConfigRecord
from flwr.serverapp.strategy import FedAvgM

from recvet.core.errors import InputError
from recvet.recommenders.base import Arrays
from recvet.training.bundle import Stage
from recvet.training.federation.client import WEIGHT, Client
from recvet.training.federation.members import client_names, clients_of
from recvet.training.federation.outcome import Outcome
from recvet.training.federation.privacy import Noising, spending
from recvet.training.federation.settings import Federation
from recvet.training.federation.wire import Wire, as_arrays, as_record
from recvet.training.learning import NO_LESSON, OnStep
from recvet.training.model import TrainedModel
from recvet.training.settings import Source
from recvet.training.unfinished import Unfinished

_ROUNDS = 0
"""Where an unfinished training keeps its last round. The private parts have the numbers after."""


class Rounds:
    """One whole training, from the pretrained model."""

    def __init__(self, model: TrainedModel, federation: Federation, on_step: OnStep) -> None:
        self._model, self._federation, self._on_step = model, federation, on_step
        manifest = model.bundle.manifest
        self._recipe, self._spending, noising = manifest.stages[0].recipe, None, None
        if privacy := federation.privacy:
            earlier = manifest.federated and manifest.federated.spending
            trainings = earlier.trainings + 1 if earlier else 1
            self._spending = spending(privacy, federation.shared_steps, trainings)
            noise, consistency = self._spending.noise, self._recipe.consistency
            noising = Noising(model.network, privacy, noise, consistency)
        everyone = self._enrol(noising)
        self._learners = [client for client in everyone if client.curriculum.sources]
        # With privacy a client without lessons sends noise, since its silence would tell.
        self._clients = everyone if privacy else self._learners
        self._shared, self._traffic, self._steps = model.network.untuned, list[list[int]](), 0

    def run(self, unfinished: Unfinished | None = None) -> TrainedModel:
        if not self._learners:
            raise InputError(NO_LESSON)
        if unfinished and (state := unfinished.state(_ROUNDS)):
            self._resume(state)
        wire = Wire({n: client.as_node(n) for n, client in enumerate(self._clients, start=2)})
        strategy = FedAvgM(
            min_train_nodes=1,
            min_available_nodes=1,
            weighted_by_key=WEIGHT,
            server_learning_rate=self._federation.server_rate,
        )
        for number in range(len(self._traffic) + 1, self._federation.rounds + 1):
            orders = strategy.configure_train(number, as_record(self._shared), ConfigRecord(), wire)
            averaged, _ = strategy.aggregate_train(number, wire.send_and_receive(orders))
            self._shared = as_arrays(averaged)
            self._traffic.append([wire.down, wire.up])
            if unfinished:
                unfinished.keep(_ROUNDS, self._state())
        return self._finished(self._private_parts(unfinished))

    def _enrol(self, noising: Noising | None) -> list[Client]:
        """Examples that name nobody go to every client."""
        model, federation, (material,) = self._model, self._federation, self._model.bundle.stages
        homes = clients_of(federation, material)

        def client(name: str) -> Client:
            own = material.of(lambda user: user is None or homes.get(user) == name)
            return Client(name, own, model, federation, noising, self._count)

        return list(map(client, client_names(federation, material)))

    def _private_parts(self, unfinished: Unfinished | None) -> dict[str, Arrays]:
        parts, steps = {}, self._federation.private_steps
        for slot, client in enumerate(self._learners if steps else (), start=_ROUNDS + 1):
            if unfinished and (kept := unfinished.state(slot)):
                parts[client.name], self._steps = kept, self._steps + steps
                continue
            parts[client.name] = client.private_part(self._shared)
            if unfinished:
                unfinished.keep(slot, parts[client.name])
        return parts

    def _count(self, loss: float) -> None:
        self._steps += 1
        shared = len(self._clients) * self._federation.shared_steps
        private = len(self._learners) * self._federation.private_steps
        self._on_step(self._steps, shared + private, loss)

    def _state(self) -> Arrays:
        """In one piece, so that the server and its clients are never a round apart."""
        moments = {
            f"{place}:{key}": values
            for place, client in enumerate(self._clients)
            for key, values in client.moments.items()
        }
        return {**self._shared, **moments, "traffic": np.array(self._traffic)}

    def _resume(self, state: Arrays) -> None:
        self._shared = {name: state[name] for name in self._shared}
        self._traffic = state["traffic"].tolist()
        self._steps = len(self._traffic) * len(self._clients) * self._federation.local_steps
        for name, values in state.items():
            place, _, key = name.partition(":")
            if key:
                self._clients[int(place)].moments[key] = values

    def _finished(self, private: dict[str, Arrays]) -> TrainedModel:
        sources = Counter[Source]()
        for client in self._learners:
            sources.update({name: len(units) for name, units in client.curriculum.sources.items()})
        outcome = Outcome(
            clients=[client.name for client in self._clients],
            down=[down for down, _ in self._traffic],
            up=[up for _, up in self._traffic],
            spending=self._spending,
        )
        stages = [Stage(recipe=self._recipe, sources=sources)]
        bundle = self._model.bundle.noting(stages=stages, federated=outcome)
        return self._model.with_bundle(bundle.with_shards([self._shared]).with_private(private))
