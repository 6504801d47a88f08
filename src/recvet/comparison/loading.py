"""A run folder, read once and let go."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from recvet.checks.base import Check
from recvet.checks.judging import Judge, skip_reason
from recvet.comparison.results import About
from recvet.core.errors import InputError
from recvet.core.observations import Observation
from recvet.runs.concluding import stored_alpha, stored_checks
from recvet.runs.record import Run
from recvet.runs.store import Store


@dataclass(frozen=True)
class Stored:
    name: str
    run: Run

    @classmethod
    def load(cls, folder: Path) -> "Stored":
        if not Store.exists_in(folder):
            raise InputError(f"{folder} is not a run folder. Name the --out of an audit.")
        with Store(folder) as store:
            if (record := store.record()) is None:
                raise InputError(
                    f"The audit in {folder} was killed before its first report. "
                    "Run it again to resume, and compare then."
                )
            # A path may hold bytes that are no text, and a report cannot.
            return cls(str(folder).encode(errors="replace").decode(), store.load_run(record))

    @property
    def about(self) -> About:
        facts = self.run.record.model_dump(include={"target", "created", "stopped"})
        return About(folder=self.name, **facts)

    @property
    def is_recorded(self) -> bool:
        return bool(self.run.record.target["kind"] == "recorded")

    @cached_property
    def checks(self) -> dict[str, Check]:
        """Those that were selected and not skipped."""
        return {check.name: check for check in self._selected if check.name not in self.skipped}

    @cached_property
    def skipped(self) -> dict[str, str]:
        """Each skipped check, with the reason."""
        reasons = {}
        for check in self._selected:
            judge = Judge(check, self.alpha, self.run.record.skips[check.name])
            if reason := skip_reason(judge.skips(self.run.observations.get(check.name, []))):
                reasons[check.name] = reason
        return reasons

    @cached_property
    def models(self) -> list[str]:
        """Only a scored file has several. A lone one may have no name."""
        named = {o.model for answers in self.run.observations.values() for o in answers}
        return sorted(named) if len(named) > 1 else [self.run.record.target.get("model") or ""]

    @cached_property
    def alpha(self) -> float:
        """What each of its checks was judged at, for each model."""
        return stored_alpha(self.run, self._selected) / len(self.models)

    def answers(self, check: str, model: str) -> list[Observation]:
        found = self.run.observations.get(check, [])
        return [o for o in found if o.model == model] if len(self.models) > 1 else found

    @cached_property
    def _selected(self) -> list[Check]:
        return stored_checks(self.run)
