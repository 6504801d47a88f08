"""Folders that hold a model: replaced whole, and read with a plain word for any damage."""

import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from recvet.core.errors import InputError


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Gives an empty draft, which takes the folder's place if the block ends well."""
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft, old = Path(scratch, "new"), Path(scratch, "old")
        draft.mkdir()
        yield draft
        try:
            if folder.exists():
                folder.rename(old)
            draft.rename(folder)
        finally:
            if old.exists() and not folder.exists():
                old.rename(folder)


@contextmanager
def explaining(problem: str, cure: str = "Restore it, or make it again.") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{problem}: {error.strerror or error}.") from None
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile, pl.exceptions.PolarsError):
        raise InputError(f"{problem}: its files cannot be read. {cure}") from None
