"""Which targets run on which data sets, and the config that each pair is audited with."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from recvet.config.loading import Setup, load_pack
from recvet.config.schema import (
    AnyTarget,
    BenchmarkConfig,
    BuiltinConfig,
    Config,
    DataConfig,
    DatasetConfig,
)
from recvet.core.errors import InputError, suggest
from recvet.core.hashing import digest

_MAIN_TARGET, _MAIN_DATA = "target", "data"
_SAFE_NAME = re.compile(r"\w([\w.-]{0,58}\w)?", re.ASCII)


class Grid:
    """`[target]` and `[data]` take part under the names "target" and "data"."""

    def __init__(
        self, setup: Setup, targets: Sequence[str] | None, datasets: Sequence[str] | None
    ) -> None:
        self._setup, config = setup, setup.config
        self._targets, self._datasets = _targets_of(setup), _datasets_of(config)
        self._require(targets, self._targets, "--targets")
        self._require(datasets, self._datasets, "--datasets")
        self._require(config.benchmark.targets, self._targets, "benchmark.targets")
        for name, dataset in self._datasets.items():
            self._require(dataset.targets, self._targets, f"datasets.{name}.targets")
        usual = targets or config.benchmark.targets or _recommenders(config, self._targets)
        rows = {
            name: _narrowed(self._datasets[name].targets or usual, targets)
            for name in datasets or config.datasets or self._datasets
        }
        self.rows = {name: found for name, found in rows.items() if found}
        """The names of the targets, by data set."""
        if not self.rows:
            raise InputError(
                f"{setup.origin}: no target is left to run. Check --targets against the `targets` "
                "of each data set."
            )

    def setup_of(self, dataset: str, target: str) -> Setup:
        """As if the config held this data set and this target alone."""
        config, own = self._setup.config, self._datasets[dataset]
        # Stopping when a verdict is settled would give each target its own number of subjects,
        # and a mean that leans the way that made it stop.
        audit = {"early_stop": False} | own.model_dump(include={"max_subjects"}, exclude_none=True)
        changes = {
            **own.model_dump(include={"domain", "language", "language_pack"}, exclude_none=True),
            "data": DataConfig.model_construct(
                **{key: getattr(own, key) for key in DataConfig.model_fields}
            ),
            "target": self._targets[target],
            "audit": config.audit.model_copy(update=audit),
            "datasets": {},
            "benchmark": BenchmarkConfig(),
        }
        cell = config.model_copy(update=changes)
        has_own_pack = own.language or own.language_pack
        pack = load_pack(cell) if has_own_pack else self._setup.pack
        return replace(self._setup, config=cell, pack=pack)

    def folder_of(self, dataset: str, target: str) -> Path:
        return Path(_file_name(dataset, self._datasets), _file_name(target, self._targets))

    def _require(self, names: Sequence[str] | None, known: Collection[str], where: str) -> None:
        if names is not None and not names:
            raise InputError(f"{where} is empty. {suggest('', known)}")
        for name in names or ():
            if name not in known:
                raise InputError(
                    f"{where} names '{name}', which {self._setup.origin} does not have. "
                    f"{suggest(name, known)}"
                )


def _targets_of(setup: Setup) -> dict[str, AnyTarget]:
    config = setup.config
    if config.target is None and not config.targets:
        raise InputError(f"{setup.origin} has no [target] or [targets.NAME] table. Add some.")
    if config.target is None:
        return config.targets
    if _MAIN_TARGET in config.targets:
        raise InputError(f"{setup.origin}: [target] is called 'target'. Rename [targets.target].")
    return {_MAIN_TARGET: config.target, **config.targets}


def _datasets_of(config: Config) -> dict[str, DatasetConfig]:
    if config.datasets and config.data == DataConfig():
        return config.datasets
    return {_MAIN_DATA: DatasetConfig.model_construct(**dict(config.data)), **config.datasets}


def _recommenders(config: Config, targets: dict[str, AnyTarget]) -> list[str]:
    """All but those that serve as another's LLM, or as a check's judge or writer."""
    serving = [table.get(role) for table in config.checks.values() for role in ("judge", "writer")]
    serving += [table.llm for table in targets.values() if isinstance(table, BuiltinConfig)]
    return [name for name in targets if name not in serving]


def _narrowed(names: Sequence[str], wanted: Sequence[str] | None) -> list[str]:
    return [name for name in dict.fromkeys(names) if wanted is None or name in wanted]


def _file_name(name: str, others: Collection[str]) -> str:
    """A name may hold a slash, or differ from another only in case, which some disks ignore."""
    is_unique = sum(other.casefold() == name.casefold() for other in others) == 1
    if is_unique and _SAFE_NAME.fullmatch(name):
        return name
    return "-".join([*re.findall(r"[A-Za-z0-9]+", name[:50]), digest(name)[:8]])
