"""What a deletion leaves, in the words of its receipt."""

from collections.abc import Collection, Iterator
from pathlib import Path

from recvet.config.loading import Setup
from recvet.config.schema import AnyTarget, BuiltinConfig, TrainedConfig
from recvet.core.errors import InputError
from recvet.data.dataset import Dataset
from recvet.recommenders import saving
from recvet.training.bundle import Bundle

ELSEWHERE = (
    "Your data files, run folders, backups and other copies of the model are not touched. A "
    "running service keeps the weights that it has loaded until it is restarted."
)
IN_FILES = "Your data files still hold {}, so a new model would learn them again."
NOT_TRAINED = "This target is no model of `recvet train`, so whatever it has learned stays."
NO_HOOK = (
    "The target offers no deletion. Give it a `forget` hook, or set memory = false if it keeps "
    "nothing."
)
SAVED = (
    "Their histories are out of {}, but what it learned from them stays. Take them out of the "
    "data, and run `recvet fit` again."
)
FITTED_ANEW = "This recommender learns from your data files at each start. Take them out of those."


def users_in(data: Dataset) -> set[str]:
    tables = (table for table in (data.interactions, data.users) if table is not None)
    return {user for table in tables for user in table["user"].unique()}


def folder_of(config: AnyTarget) -> Path | None:
    return config.load if isinstance(config, TrainedConfig | BuiltinConfig) else None


def in_trained(bundle: Bundle, is_approximate: bool) -> Iterator[str]:
    if is_approximate:
        yield "Approximate unlearning proves nothing: traces may remain. The exact one leaves none."
    if nameless := sum(e.user is None for stage in bundle.stages for e in stage.examples):
        yield f"{nameless:,} example(s) name no user. Any that are theirs stay in the model."


def in_other_targets(setup: Setup, done: AnyTarget, users: Collection[str]) -> Iterator[str]:
    """The config's other saved models, such as the `llm` of a built-in recommender."""
    for name, config in [(None, setup.config.target), *setup.config.targets.items()]:
        folder = folder_of(config) if config else None
        if folder and folder != folder_of(done) and folder.exists():
            flag = f"with --target {name}" if name else "without --target"
            try:
                if _holds(folder, isinstance(config, TrainedConfig), users):
                    yield f"{folder} holds them too. Run the command {flag}."
            except InputError:
                yield f"{folder} cannot be read, and may hold them too."


def _holds(folder: Path, is_trained: bool, users: Collection[str]) -> bool:
    if not is_trained:
        return not saving.users_in(folder).isdisjoint(users)
    bundle = Bundle.load(folder)
    return not bundle.users.isdisjoint(users)
