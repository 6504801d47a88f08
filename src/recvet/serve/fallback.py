"""The list for when the model gives none."""

from recvet.core.messages import Answer, Request
from recvet.guards.base import Guard, Stage
from recvet.guards.ground import Ground, GroundSettings
from recvet.guards.pipeline import Pipeline
from recvet.guards.registry import build_guards

# The others work on what a model reads or writes.
_CHOOSE_ITEMS = (Stage.CONSTRAINTS, Stage.BLIND, Stage.REDACT, Stage.EXPOSURE)


async def fallback_for(usual: Pipeline) -> Pipeline | None:
    """It grounds and obeys rules even if `usual` does not. None without a catalog."""
    kit = usual.kit
    if kit.training is None:
        return None
    kept = [guard for guard in usual.guards if guard.stage in _CHOOSE_ITEMS and not guard.llm]
    added: list[Guard] = [Ground(GroundSettings(offer=0))]
    if kit.setup.pack.wishes and all(guard.stage != Stage.CONSTRAINTS for guard in kept):
        added[:0] = build_guards([{"kind": "constraints"}], kit.setup)
    await Pipeline(added, kit, _no_answer).fit()
    return Pipeline(sorted([*kept, *added], key=lambda guard: guard.stage), kit, _no_answer)


async def _no_answer(request: Request) -> Answer:
    return Answer(items=[], outcome="empty")
