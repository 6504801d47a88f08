"""`recvet train`, from the config to the saved model and its marks."""

from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from recvet.config.loading import Setup
from recvet.core.errors import InputError
from recvet.core.folders import holding
from recvet.data.dataset import Dataset
from recvet.training.bundle import FILES, Bundle
from recvet.training.federation.members import without_ties
from recvet.training.learning import OnStep, learn_last_stage, quietly
from recvet.training.model import TrainedModel, network_for
from recvet.training.preparing import prepare
from recvet.training.settings import TrainSettings
from recvet.training.testing import Exam, Marks
from recvet.training.unfinished import Unfinished, is_finished


@dataclass
class Training:
    """Making one reads and checks everything, and takes no step."""

    setup: Setup
    data: Dataset
    earlier: Path | None = None
    notices: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.settings = settings = TrainSettings.of(self.setup)
        self.exam = Exam(self.setup, self.data)
        known = self.exam.training if settings.hold_out else self.data
        if settings.hold_out and settings.federation and settings.federation.privacy:
            known = without_ties(known, self.exam.held_out)
        earlier = Bundle.load(self.earlier) if self.earlier else None
        bundle = prepare(self.setup, settings, known, self._withheld(known), earlier, self.notices)
        network = network_for(bundle, settings.device)
        self._pupil = TrainedModel(bundle, network, self.setup.pack)
        self.before = self._pupil.with_shards(bundle.shards or [network.untuned])
        """The earlier model, or the untuned one."""

    def run(self, out: Path, on_step: OnStep = quietly) -> TrainedModel:
        """It goes on from whatever the same training has left in `out`."""
        if self.earlier and self.earlier.resolve() == out.resolve():
            raise InputError("Name a new folder for --out, so that the earlier model is kept.")
        plan = self._pupil.bundle.manifest.plan
        with holding(out, FILES):
            if is_finished(out, plan):
                self.notices.append(f"{out} already holds this model, so no step was taken.")
                return self._pupil.with_bundle(Bundle.load(out))
            model = learn_last_stage(self._pupil, on_step, Unfinished(out, plan))
            model.bundle.save(out)
        return model

    def test(self, model: TrainedModel) -> tuple[Marks, Marks] | None:
        """Before and after, unless there is nothing that the model has not seen."""
        held_out, subjects = self.exam.held_out, self.exam.subjects(self.settings.test_users)
        if held_out is None or not subjects:
            return None
        if model.bundle.holds_any(held_out):
            self.notices.append("It has learned the held-out items too, so it was not tested.")
            return None
        before, after = (self.exam.marks(each.answer, subjects) for each in (self.before, model))
        return before, after

    def _withheld(self, known: Dataset) -> pl.DataFrame | None:
        """Under privacy this is more than is held out, so that it rests on each user alone."""
        if self.data.interactions is None or known.interactions is None:
            return None
        return self.data.interactions.join(known.interactions, ["user", "item"], "anti")
