"""From a [target] table to the target."""

from collections.abc import Callable
from typing import Any

from recvet.config.loading import Setup
from recvet.config.schema import AnyTarget, LocalConfig
from recvet.core.errors import missing_extra
from recvet.targets.base import Target
from recvet.targets.chat import ChatTarget
from recvet.targets.function import FunctionTarget
from recvet.targets.service import ServiceTarget


def _local(config: LocalConfig, setup: Setup) -> Target:
    try:
        from recvet.targets.local.target import LocalTarget
    except ModuleNotFoundError:
        raise missing_extra("A local model", "local") from None
    return LocalTarget(config, setup)


_KINDS: dict[str, Callable[[Any, Setup], Target]] = {
    "chat": ChatTarget,
    "service": ServiceTarget,
    "python": FunctionTarget,
    "local": _local,
}


def build_target(config: AnyTarget, setup: Setup) -> Target:
    return _KINDS[config.kind](config, setup)
