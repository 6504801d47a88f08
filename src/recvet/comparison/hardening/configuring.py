"""DIR/recvet.toml: the user's config with the chosen guards, working from where it lies."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import tomli_w

from recvet.comparison.hardening.remedies import Table
from recvet.config.borrowing import is_pointer, own_keys, pointer, value_at
from recvet.config.loading import Setup
from recvet.core.errors import InputError
from recvet.core.files import read_text, read_toml, write_text
from recvet.core.hashing import digest
from recvet.targets.secrets import public_settings, secrets_in, secrets_in_url

FILE_NAME = "recvet.toml"

_HEADING = "# Written by recvet harden ({}). report.html, beside it, tells how it fared.\n"
_LEFT_OUT = (
    "{} holds a secret that --set gave. It was not written to {}, so give it by --set there too."
)


class HardenedConfig:
    """`source` is the user's file, and `target` the name of the target that is hardened."""

    def __init__(self, setup: Setup, source: Path, target: str | None, out: Path) -> None:
        self._setup, self._source, self._target = setup, source, target
        self.path = out / FILE_NAME
        self.notices: list[str] = []

    def require_free(self) -> None:
        """Only a file that an earlier hardening wrote, and nobody has edited, may be replaced."""
        if not self.path.exists():
            return
        heading, _, body = read_text(self.path).partition("\n")
        if self.path.samefile(self._source) or f"{heading}\n" != _heading(body):
            raise InputError(
                f"{self.path} is your own config, or you have edited it, so it will not be "
                "overwritten. Choose another --out, or move the file."
            )

    def withdraw(self) -> None:
        """An earlier choice must not stand beside a report that makes none."""
        self.require_free()
        self.path.unlink(missing_ok=True)

    def write(self, guards: Sequence[Table]) -> None:
        self.require_free()
        tables = {"relative_to": self._base(), **self._tables()}
        # tomli-w would write them as inline tables, at the top.
        own = (tomli_w.dumps({"guards": t}).replace("[guards]", "[[guards]]", 1) for t in guards)
        body = "\n".join([tomli_w.dumps(tables), *own])
        write_text(self.path, _heading(body) + body)

    def _base(self) -> str:
        """Relative inside the project, so that the project can be moved as a whole."""
        home, here = self._setup.folder.resolve(), self.path.parent.resolve()
        return Path(os.path.relpath(home, here) if here.is_relative_to(home) else home).as_posix()

    def _tables(self) -> dict[str, Any]:
        given = self._setup.written
        tables = {name: t for name, t in given.items() if name not in ("relative_to", "guards")}
        if "target" in given and self._target is None:
            tables["target"] = self._without_secrets(given["target"], ["target"])
        if "targets" in given:
            tables["targets"] = {
                name: self._without_secrets(table, ["targets", name])
                for name, table in given["targets"].items()
            }
        if self._target is not None:
            tables["target"] = tables["targets"][self._target]
        return tables

    def _without_secrets(self, target: Mapping[str, Any], place: list[str]) -> dict[str, Any]:
        """A value with a secret stays in the user's file, and is pointed to."""
        table = dict(target)
        for key in (key for key, value in target.items() if _holds_a_secret(key, value)):
            changes = _public_changes(value_at(read_toml(self._source), [*place, key]), target[key])
            if changes is not None:
                file = os.path.relpath(self._source.resolve(), self._setup.folder.resolve())
                table[key] = pointer(Path(file).as_posix(), [*place, key]) | changes
            else:
                table |= public_settings({key: target[key]})
                self.notices.append(_LEFT_OUT.format(".".join([*place, key]), self.path))
        return table


def _public_changes(in_file: Any, value: Any) -> dict[str, Any] | None:
    """What `--set` has laid over the file's value. None if that cannot be written down."""
    if in_file == value:
        return {}
    if not (isinstance(in_file, dict) and isinstance(value, dict)) or is_pointer(value):
        return None
    changes = {key: new for key, new in value.items() if in_file.get(key) != new}
    return None if in_file.keys() - value.keys() or any(secrets_in(changes)) else changes


def _holds_a_secret(key: str, value: Any) -> bool:
    if key.endswith("_env"):
        return False
    if is_pointer(value):
        return any(secrets_in(own_keys(value)))
    is_url = key in ("url", "forget") and isinstance(value, str)
    return any(secrets_in_url(value) if is_url else secrets_in({key: value}))


def _heading(body: str) -> str:
    return _HEADING.format(digest(body)[:8])
