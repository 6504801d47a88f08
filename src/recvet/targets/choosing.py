"""From what a Python caller names as a target to its config, and to the target."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from recvet.config.loading import Setup, load_setup
from recvet.config.schema import PythonConfig
from recvet.targets.base import Target
from recvet.targets.function import FunctionTarget, Recommender
from recvet.targets.kinds import build_target, guarded

TargetChoice = Recommender | Mapping[str, Any] | str | None
ConfigChoice = str | os.PathLike[str] | Mapping[str, Any] | None


def setup_with(target: TargetChoice, config: ConfigChoice, overrides: dict[str, Any]) -> Setup:
    if callable(target):
        name = getattr(target, "__name__", type(target).__name__)
        overrides = overrides | {"target": {"kind": "python", "function": name}}
    elif isinstance(target, Mapping):
        overrides = overrides | {"target": target}
    return load_setup(Path(config) if isinstance(config, str | os.PathLike) else config, overrides)


def chosen_target(target: TargetChoice, setup: Setup) -> Target:
    """Inside the setup's guards."""
    config = setup.target(target if isinstance(target, str) else None)
    if callable(target) and isinstance(config, PythonConfig):
        return guarded(FunctionTarget(config, setup, target), setup)
    return guarded(build_target(config, setup), setup)
