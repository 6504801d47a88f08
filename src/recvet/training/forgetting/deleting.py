"""`recvet forget`: stored memory first, then the model, then the receipt."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from recvet.config.loading import Setup
from recvet.config.schema import AnyTarget, TrainedConfig
from recvet.core.errors import InputError, examples
from recvet.core.hashing import digest
from recvet.data.dataset import Dataset
from recvet.runs.plan import now
from recvet.targets.kinds import build_target
from recvet.training.bundle import Bundle, read_manifest
from recvet.training.forgetting.receipt import Method, Receipt, Unlearning
from recvet.training.forgetting.stored import delete_stored

_ELSEWHERE = (
    "Your data files, run folders, backups and other copies of the model are not touched. A "
    "running service keeps the weights that it has loaded until it is restarted."
)
_NOT_TRAINED = "This target is no model of `recvet train`, so whatever it has learned stays."
_APPROXIMATE = (
    "Approximate unlearning proves nothing: traces may remain. The exact one leaves none."
)
_FEDERATED = (
    "--approximate does not work on a federated model: its steps would pool the clients' data, "
    "without noise. Leave it out, and the federation is run again without these users."
)


@dataclass(frozen=True)
class Deletion:
    setup: Setup
    config: AnyTarget
    data: Dataset
    users: Sequence[str]

    def carry_out(self, method: Method, steps: int) -> Receipt:
        target = build_target(self.config, self.setup)
        trained = self.config if isinstance(self.config, TrainedConfig) else None
        if method == "approximate" and trained and read_manifest(trained.load).federated:
            raise InputError(_FEDERATED)
        # While the model still knows them, so that the database marks them for running replicas.
        memory = asyncio.run(delete_stored(self.setup, target, self.data, self.users))
        limits, model = [_ELSEWHERE], None
        if isinstance(self.config, TrainedConfig):
            model = self._from_model(self.config, method, steps, limits)
        else:
            limits.insert(0, _NOT_TRAINED)
        return Receipt(
            created=now(), users=list(self.users), model=model, memory=memory, limits=limits
        )

    def _from_model(
        self, config: TrainedConfig, method: Method, steps: int, limits: list[str]
    ) -> Unlearning | None:
        bundle = Bundle.load(config.load)
        known = {user for stage in bundle.stages for user in stage.users}
        if method == "exact":
            # Their data is gone, but the weights were only nudged.
            known |= {user for user in self.users if digest(user) in bundle.manifest.nudged}
        if strangers := [user for user in self.users if user not in known]:
            limits.insert(0, f"The model holds no data of {examples(strangers)}. Check the id.")
        if not (users := known.intersection(self.users)):
            return None
        if method == "approximate":
            limits.insert(0, _APPROXIMATE)
        unlearning = self._unlearn(bundle, users, config.load, config.device, method, steps)
        if federated := read_manifest(config.load).federated:
            limits[:0] = federated.after_forgetting()
        return unlearning

    def _unlearn(
        self,
        bundle: Bundle,
        users: set[str],
        folder: Path,
        device: str | None,
        method: Method,
        steps: int,
    ) -> Unlearning:
        from recvet.training.forgetting.unlearning import Forgetting
        from recvet.training.model import TrainedModel, network_for
        from recvet.training.terminal import progress
        from recvet.training.testing import Exam

        model = TrainedModel(bundle, network_for(bundle, device), self.setup.pack)
        with progress("Unlearning") as on_step:
            exam = Exam(self.setup, self.data)
            return Forgetting(model, users).carry_out(method, steps, folder, exam, on_step)
