"""From a [target] table to the target."""

from collections.abc import Callable
from typing import Any

from recvet.config.loading import Setup
from recvet.config.schema import AnyTarget, BuiltinConfig, ChatConfig, LocalConfig, ServiceConfig
from recvet.core.discovery import find_plugin
from recvet.core.errors import InputError, missing_extra
from recvet.guards.registry import build_guards
from recvet.targets.base import Target
from recvet.targets.builtin import BuiltinTarget
from recvet.targets.function import FunctionTarget
from recvet.targets.guarded import GuardedTarget
from recvet.targets.trained import TrainedTarget


def _chat(config: ChatConfig, setup: Setup) -> Target:
    # The HTTP client takes long to import, and most commands do without it.
    from recvet.targets.chat import ChatTarget

    return ChatTarget(config, setup)


def _service(config: ServiceConfig, setup: Setup) -> Target:
    from recvet.targets.service import ServiceTarget

    return ServiceTarget(config, setup)


def _local(config: LocalConfig, setup: Setup) -> Target:
    try:
        from recvet.targets.local.target import LocalTarget
    except ModuleNotFoundError:
        raise missing_extra("A local model", "local") from None
    return LocalTarget(config, setup)


def _builtin(config: BuiltinConfig, setup: Setup) -> Target:
    llm = None if config.llm is None else setup.target(config.llm)
    if isinstance(llm, BuiltinConfig):
        raise InputError(f"{setup.origin}: llm names '{config.llm}', which is no language model.")
    return BuiltinTarget(config, setup, build_target(llm, setup) if llm else None)


_KINDS: dict[str, Callable[[Any, Setup], Target]] = {
    "chat": _chat,
    "service": _service,
    "python": FunctionTarget,
    "local": _local,
    "builtin": _builtin,
    "trained": TrainedTarget,
}


def build_target(config: AnyTarget, setup: Setup) -> Target:
    if plugin := find_plugin("target", config.kind, _KINDS):
        from recvet.plugins.targets import PluggedTarget

        return PluggedTarget(plugin, config, setup)
    return _KINDS[config.kind](config, setup)


def guarded(target: Target, setup: Setup) -> Target:
    """The target inside the config's guards, if there are any."""
    return with_guards(target, setup) if setup.config.guards else target


def with_guards(target: Target, setup: Setup) -> GuardedTarget:
    guards = build_guards([table.model_dump() for table in setup.config.guards], setup)
    names = (guard.llm for guard in guards if guard.llm)
    llms = {name: build_target(setup.target(name), setup) for name in names}
    return GuardedTarget(target, guards, llms, setup)
