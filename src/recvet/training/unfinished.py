"""What an interrupted training leaves in its folder, to go on from."""

from contextlib import AbstractContextManager
from pathlib import Path

from recvet.core.errors import InputError
from recvet.core.files import write_text
from recvet.core.folders import explaining
from recvet.recommenders.base import Arrays
from recvet.training.bundle import MANIFEST, read_arrays, read_manifest, write_arrays

_PLAN = "unfinished.txt"


def is_finished(folder: Path, plan: str) -> bool:
    """Whether the folder holds the result of this very training."""
    return (folder / MANIFEST).exists() and read_manifest(folder).plan == plan


class Unfinished:
    """Only the same data and settings may go on, or two trainings would be mixed."""

    def __init__(self, folder: Path, plan: str) -> None:
        self._folder, note = folder, folder / _PLAN
        with self._explaining():
            folder.mkdir(parents=True, exist_ok=True)
            if note.exists() and note.read_text("utf-8") != plan:
                raise InputError(
                    f"{folder} holds an unfinished training with other data or settings. Restore "
                    "them to resume it, or name a new folder."
                )
            if not note.exists() and any(folder.iterdir()):
                other = "another model" if (folder / MANIFEST).exists() else "other files"
                raise InputError(f"{folder} holds {other}. Name a new or empty folder.")
        write_text(note, plan)

    def state(self, shard: int) -> Arrays | None:
        with self._explaining():
            return read_arrays(path) if (path := self._path(shard)).exists() else None

    def keep(self, shard: int, state: Arrays) -> None:
        draft = self._path(shard).with_suffix(".part")
        with self._explaining():
            write_arrays(draft, state)
            draft.replace(self._path(shard))

    def _path(self, shard: int) -> Path:
        return self._folder / f"unfinished-{shard}.npz"

    def _explaining(self) -> AbstractContextManager[None]:
        return explaining(f"{self._folder} cannot hold the training", "Name a new folder.")
