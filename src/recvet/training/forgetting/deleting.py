"""`recvet forget`: stored memory first, then the model, then the receipt."""

import asyncio
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field

from recvet.config.loading import Setup
from recvet.config.schema import AnyTarget, BuiltinConfig, TrainedConfig
from recvet.core.errors import InputError, examples
from recvet.core.folders import holding
from recvet.core.hashing import digest
from recvet.data.dataset import Dataset
from recvet.recommenders import saving
from recvet.runs.record import now
from recvet.targets.base import Target
from recvet.targets.builtin import BuiltinTarget
from recvet.targets.kinds import build_target
from recvet.training.bundle import FILES, Bundle, read_manifest
from recvet.training.forgetting import remains
from recvet.training.forgetting.receipt import Method, Receipt, Unlearning
from recvet.training.forgetting.stored import delete_saved, delete_stored, has_hook

_FEDERATED = (
    "--approximate does not work on a federated model: its steps would pool the clients' data, "
    "without noise. Leave it out, and the federation is run again without these users."
)


@dataclass
class Deletion:
    setup: Setup
    config: AnyTarget
    data: Dataset
    users: Sequence[str]
    method: Method
    steps: int
    _found: set[str] = field(default_factory=set)
    _undone: list[str] = field(default_factory=list)
    _limits: list[str] = field(default_factory=list)

    def carry_out(self) -> Receipt:
        config, model = self.config, None
        self._found = remains.users_in(self.data).intersection(self.users)
        in_files = sorted(self._found)
        self._undone += remains.in_other_targets(self.setup, config, self.users)
        with self._holding():
            target = build_target(config, self.setup)
            self._require_method()
            # While the model still knows them, so that the database marks them for the replicas.
            memory = asyncio.run(delete_stored(self.setup, target, self.data, self.users))
            self._found |= memory.found
            if isinstance(config, TrainedConfig):
                model = self._from_trained(config)
            else:
                self._from_other(target)
        if (unknown := [u for u in self.users if u not in self._found]) and not has_hook(target):
            self._undone.append(f"Nothing was found of {examples(unknown, 100)}. Check the id.")
        if in_files:
            self._limits.append(remains.IN_FILES.format(examples(in_files, 100)))
        return Receipt(
            created=now(),
            users=list(self.users),
            model=model,
            memory=memory.told,
            undone=self._undone,
            limits=[*self._limits, remains.ELSEWHERE],
        )

    def _holding(self) -> AbstractContextManager[None]:
        """Of two deletions at once, the later would write the other's users back."""
        if (folder := remains.folder_of(self.config)) is None:
            return nullcontext()
        return holding(folder, FILES if isinstance(self.config, TrainedConfig) else saving.FILES)

    def _require_method(self) -> None:
        if self.method == "exact":
            return
        if not isinstance(self.config, TrainedConfig):
            raise InputError("--approximate needs a model of `recvet train`. Leave it out.")
        if read_manifest(self.config.load).federated:
            raise InputError(_FEDERATED)

    def _from_other(self, target: Target) -> None:
        if not isinstance(self.config, BuiltinConfig):
            self._limits.append(remains.NOT_TRAINED)
            if not has_hook(target) and target.memory is not False:
                self._undone.append(remains.NO_HOOK)
        elif folder := self.config.load:
            assert isinstance(target, BuiltinTarget)
            if users := saving.users_in(folder).intersection(self.users):
                asyncio.run(delete_saved(target, folder, self.data, users))
                self._found |= users
            if self._found:
                self._undone.append(remains.SAVED.format(folder))
        elif remains.users_in(self.data).intersection(self.users):
            self._undone.append(remains.FITTED_ANEW)

    def _from_trained(self, config: TrainedConfig) -> Unlearning | None:
        bundle = Bundle.load(config.load)
        manifest, held = bundle.manifest, bundle.users.intersection(self.users)
        # Their data is gone, but the weights were only nudged.
        nudged = {user for user in self.users if digest(user) in manifest.nudged}
        earlier = {user for user in self.users if digest(user) in manifest.forgotten}
        users = held | nudged if self.method == "exact" else held
        if newcomers := self._found - held - earlier:
            self._limits.append(f"The model never learned from {examples(sorted(newcomers), 100)}.")
            bundle = bundle.without(newcomers)
        if gone := sorted(earlier - users):
            self._limits.append(f"{examples(gone, 100)} had left the model before.")
        self._found |= held | earlier
        self._limits += remains.in_trained(bundle, self.method == "approximate")
        if users:
            return self._unlearn(config, bundle, users)
        if newcomers:
            bundle.save(config.load)
        return None

    def _unlearn(self, config: TrainedConfig, bundle: Bundle, users: set[str]) -> Unlearning:
        from recvet.training.forgetting.unlearning import Forgetting
        from recvet.training.model import TrainedModel, network_for
        from recvet.training.terminal import progress
        from recvet.training.testing import Exam

        model = TrainedModel(bundle, network_for(bundle, config.device), self.setup.pack)
        forgetting, exam = Forgetting(model, users), Exam(self.setup, self.data)
        folder = config.load.resolve()  # The working folder may be the one that is replaced.
        with progress("Unlearning") as on_step:
            done = forgetting.carry_out(self.method, self.steps, folder, exam, on_step)
        if federated := read_manifest(folder).federated:
            self._limits[:0] = federated.after_forgetting()
        return done
