"""A model that says nothing. Inside guards, it shows what the fallback does alone."""

from typing import Any

from recvet.config.schema import Price, TargetConfig
from recvet.core.messages import Answer, Request, Usage
from recvet.targets.base import Target

_NOTHING = Answer(text="", usage=Usage(prompt_tokens=0, completion_tokens=0))


class SilentTarget(Target):
    """It takes in all that `model` would, so that the same checks run."""

    # Only the calls to an LLM count against the caps, and it has none.
    most_llm_calls = 1
    can_be_retrained = True

    def __init__(self, model: Target) -> None:
        shared = model.config.model_dump(include={"kind", "accepts"})
        super().__init__(TargetConfig(**shared, price=Price(), memory=False))
        self._model, self.has_own_data = model, model.has_own_data

    def description(self) -> dict[str, Any]:
        return super().description() | {"model": "a model that says nothing"}

    def prepare(self, request: Request) -> Any:
        return self._model.prepare(request)

    async def send(self, payload: Any, request: Request) -> Answer:
        return _NOTHING
