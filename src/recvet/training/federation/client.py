"""One client: it holds its own users' data, and answers the server with weights alone."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from flwr.app import Context, Message, MetricRecord, RecordDict
from flwr.clientapp import ClientApp
from numpy.typing import NDArray

from recvet.core.hashing import derive_seed
from recvet.recommenders.base import Arrays
from recvet.training.curriculum import Curriculum
from recvet.training.descent import Descent
from recvet.training.federation.privacy import Noising
from recvet.training.federation.settings import Federation
from recvet.training.federation.wire import as_arrays, as_record
from recvet.training.lessons import Lesson
from recvet.training.material import Material
from recvet.training.model import TrainedModel

WEIGHT = "weight"


class Client:
    """`on_step` is told each step's loss, or NaN where privacy keeps it back."""

    def __init__(
        self,
        name: str,
        material: Material,
        model: TrainedModel,
        federation: Federation,
        noising: Noising | None,
        on_step: Callable[[float], None],
    ) -> None:
        self.name, self._material, self._model = name, material, model
        self._federation, self._noising, self._on_step = federation, noising, on_step
        self._users, self._network = sorted(material.users), model.network
        self.curriculum = self._curriculum_of(material, name)
        self.moments: dict[str, NDArray[Any]] = {"step": np.array(0)}
        """Its optimiser's state between rounds."""

    def as_node(self, number: int) -> Callable[[Message], Message]:
        app = ClientApp()
        app.train()(self._train)
        return partial(app, context=Context(1, number, {}, RecordDict(), {}))

    def private_part(self, shared: Arrays) -> Arrays:
        """Its own copy, trained on without noise.

        It comes after the last round. Learned during them, it would shape the gradients of all the
        client's users, and so carry each one's data past the clip and into the messages.
        """
        steps, first = self._federation.private_steps, self._federation.shared_steps
        self._network.take(shared)
        rate = self._federation.private_rate * self.curriculum.recipe.learning_rate
        descent = Descent(self._network, rate, steps)
        for step in range(first, first + steps):
            self._plain_step(descent, step)
        return self._network.weights()

    def _train(self, message: Message, context: Context) -> Message:
        shared, federation = as_arrays(message.content["arrays"]), self._federation
        rate = self.curriculum.recipe.learning_rate
        descent = Descent(self._network, rate, federation.shared_steps)
        descent.resume({**shared, **self.moments})
        for _ in range(federation.local_steps):
            if self._noising:
                self._noisy_step(descent, self._noising)
            else:
                self._plain_step(descent, descent.step)
        self.moments = {key: each for key, each in descent.state().items() if key not in shared}
        # With privacy all clients weigh the same, since a count of users is data.
        weight = 1 if self._noising else max(len(self._users), 1)
        content = {
            "arrays": as_record(self._network.weights()),
            "metrics": MetricRecord({WEIGHT: weight}),
        }
        reply = Message(RecordDict(content), reply_to=message)
        # The time that it took would tell how many users were drawn.
        reply.metadata.created_at = message.metadata.created_at
        reply.metadata.ttl = message.metadata.ttl
        return reply

    def _plain_step(self, descent: Descent, step: int) -> None:
        lessons = self.curriculum.batch(step)
        losses = self._network.losses(lessons, self.curriculum.recipe.consistency)
        self._on_step(descent.lower(losses.mean()))

    def _noisy_step(self, descent: Descent, noising: Noising) -> None:
        lessons_of = partial(self._lessons_of, count=noising.privacy.lessons, step=descent.step)
        noising.set_gradients(self._users, lessons_of)
        descent.follow_gradients()
        self._on_step(math.nan)

    def _lessons_of(self, user: str, count: int, step: int) -> list[Lesson]:
        """From their data alone, down to the scale by which their ratings are read."""
        curriculum = self._curriculum_of(self._material.of(lambda each: each == user), user)
        curriculum.recipe = curriculum.recipe.model_copy(update={"batch": count})
        return curriculum.batch(step)

    def _curriculum_of(self, material: Material, owner: str) -> Curriculum:
        bundle = self._model.bundle
        own = replace(bundle, stages=[material], private={})
        seed = derive_seed(bundle.manifest.seed, owner)
        return self._model.with_bundle(own.noting(seed=seed)).curriculum(0, 0)
