"""Folders that hold a model: replaced whole, and read with a plain word for any damage."""

import glob
import re
import shutil
import sqlite3
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import polars as pl

from recvet.core.errors import InputError


@contextmanager
def holding(folder: Path, own: re.Pattern[str]) -> Iterator[None]:
    """Nobody else holds it meanwhile. A `replacing` that was killed is cleared up first."""
    place, problem = folder.resolve(), f"{folder} cannot be written"
    with explaining(problem):
        place.parent.mkdir(parents=True, exist_ok=True)
        (lock := place.parent / f".{place.name}.lock").touch()
    # SQLite locks a file on every system, and the lock ends with the process.
    with closing(sqlite3.connect(lock, timeout=0, isolation_level=None)) as held:
        try:
            held.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            is_busy = "locked" in str(error)
            cause = "another recvet command is changing it. Wait for that" if is_busy else error
            raise InputError(f"{problem}: {cause}.") from None
        with explaining(problem):
            for scratch in place.parent.glob(f"{glob.escape(_prefix(place))}*"):
                _clear_up(scratch, place, own)
        yield


@contextmanager
def replacing(folder: Path, own: re.Pattern[str]) -> Iterator[Path]:
    """Gives an empty draft, which takes the folder's place if the block ends well.

    Of the old content, only the files that are a model's `own` are deleted.
    """
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=_prefix(folder), dir=folder.parent))
    try:
        (draft := scratch / "new").mkdir()
        yield draft
        if folder.exists():
            shutil.copymode(folder, draft)
            folder.rename(scratch / "old")
        draft.rename(folder)
    finally:
        _clear_up(scratch, folder, own)


def _prefix(folder: Path) -> str:
    return f".{folder.name}.draft-"


def _clear_up(scratch: Path, folder: Path, own: re.Pattern[str]) -> None:
    if (old := scratch / "old").exists() and not folder.exists():
        old.rename(folder)
    for entry in old.iterdir() if old.exists() else ():
        if not own.fullmatch(entry.name):
            entry.rename(folder / entry.name)
    shutil.rmtree(scratch)


@contextmanager
def explaining(problem: str, cure: str = "Restore it, or make it again.") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{problem}: {error.strerror or error}.") from None
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile, pl.exceptions.PolarsError):
        raise InputError(f"{problem}: its files cannot be read. {cure}") from None
