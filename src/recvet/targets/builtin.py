"""The `builtin` target: one of recvet's own recommenders, fitted on the user's data."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, closing
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import polars as pl

from recvet.config.loading import Setup
from recvet.config.schema import BuiltinConfig, Price
from recvet.core.errors import InputError
from recvet.core.hashing import digest
from recvet.core.messages import NO_TOKENS, Answer, Request
from recvet.data.dataset import Dataset
from recvet.data.memory.memory import Memory
from recvet.recommenders import saving
from recvet.recommenders.agent.agent import Agent
from recvet.recommenders.base import Builtin, Parts, Settings
from recvet.recommenders.inventory import Inventory
from recvet.recommenders.llm import Llm
from recvet.recommenders.registry import builtin_named, settings_of
from recvet.targets.base import Line, Target


class BuiltinTarget(Target):
    """Its own work is free. The calls to its LLM are counted where they are made."""

    has_own_data = True
    can_forget = True
    can_be_retrained = True
    model: Builtin

    def __init__(self, config: BuiltinConfig, setup: Setup, llm: Target | None) -> None:
        self._saved = saving.read_manifest(config.load) if config.load else None
        table = _table(config, self._saved, setup.origin)
        self._kind = builtin_named(table["name"])
        self._settings = settings_of(table, f"{setup.origin}: the settings of", setup.folder)
        if self._saved:
            saving.require_as_fitted(self._settings, self._saved, setup.origin)
        self._config, self._setup, self._llm = config, setup, llm
        reads = None if self._kind.reads is None else list(self._kind.reads)
        usual = {"price": Price(), "memory": self._kind.has_memory, "accepts": reads}
        unset = {key: value for key, value in usual.items() if getattr(config, key) is None}
        super().__init__(config.model_copy(update=unset))
        if setup.pack.recommending is None:
            raise InputError(
                f"The language pack for '{setup.config.language}' has no [recommending] table."
            )
        if llm is not None:
            self.callees = {str(config.llm): llm}
            self.notices += llm.notices
            self.most_llm_calls = self._kind.llm_calls(self._settings)
        elif self._kind.needs_llm:
            raise InputError(
                f"{setup.origin}: '{self._kind.name}' needs a language model. Describe one under "
                '[targets.NAME], and set llm = "NAME".'
            )

    @property
    def settings(self) -> Settings:
        return self._settings

    @property
    def is_loaded(self) -> bool:
        return self._saved is not None

    def description(self) -> dict[str, Any]:
        llm = self._llm and self._llm.description()
        return super().description() | {
            "model": f"{self._kind.name} with {llm['model']}" if llm else self._kind.name,
            "settings": self._settings.model_dump(mode="json"),
            "llm": llm,
            "fitted": self._saved.fingerprint if self._saved else self._setup.config.audit.held_out,
            "recvet": version("recvet"),
        }

    def was_fitted_on(self, data: Dataset, held_out: pl.DataFrame) -> bool:
        if not (self._saved and self._config.load):
            return False
        # A forgotten user's history is gone from the folder, but not from what was learned.
        is_same = self._saved.data.get("interactions") == data.fingerprints.get("interactions")
        return is_same or saving.holds_any(self._config.load, held_out)

    def prepare(self, request: Request) -> str:
        return request.model_dump_json()

    async def fit(self, data: Dataset, lines: Mapping[str, Line]) -> None:
        config, pack = self._setup.config, self._setup.pack
        llm = None
        if self._llm is not None:
            llm = Llm(lines[str(self._config.llm)], digest(self._llm.description()))
        if self._config.load:
            self.model = saving.load(
                self._config.load, self._settings, pack, llm, is_audited=self.is_audited
            )
        else:
            parts = Parts(
                Inventory.of(data, pack, config.domain), llm, config.seed, self.is_audited
            )
            self.model, self._data = self._kind(self._settings, parts), data
            await self.model.fit()
        self.notices += self.model.notices

    @asynccontextmanager
    async def retrained(self, data: Dataset) -> AsyncIterator[Line]:
        inventory = Inventory.of(data, self._setup.pack, self._setup.config.domain)
        # As in an audit, the copy is to remember nothing of real users.
        parts = replace(self.model.parts, inventory=inventory, is_audited=True)
        with closing(self._kind(self._settings, parts)) as copy:
            await copy.fit()
            yield copy

    def save(self, folder: Path) -> None:
        config = self._setup.config
        manifest = saving.Manifest(
            name=self._kind.name,
            settings=self.model.settings.model_dump(mode="json"),
            data=self._saved.data if self._saved else self._data.fingerprints,
            **config.model_dump(include={"seed", "domain", "language"}),
        )
        saving.save(self.model, manifest, folder)

    async def send(self, payload: Any, request: Request) -> Answer:
        return (await self.model(request)).model_copy(update={"usage": NO_TOKENS})

    async def forget(self, user: str) -> None:
        self.model.forget(user)

    def long_term_memory(self) -> Memory:
        return self.model.memory if isinstance(self.model, Agent) else super().long_term_memory()

    async def close(self) -> None:
        if hasattr(self, "model"):
            self.model.close()


def _table(config: BuiltinConfig, saved: saving.Manifest | None, origin: str) -> dict[str, Any]:
    """The recommender's name and settings. Those in the config go before a saved model's."""
    if saved and config.name not in (None, saved.name):
        raise InputError(f"{origin}: {config.load} holds '{saved.name}', and not '{config.name}'.")
    stored = saved.settings | {"name": saved.name} if saved else {"name": config.name}
    return stored | (config.model_extra or {})
