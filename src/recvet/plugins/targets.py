"""A plug-in's target: whatever it makes is called as a `python` target is."""

from typing import Any

from recvet.config.loading import Setup
from recvet.config.schema import PythonConfig, Section, TargetConfig
from recvet.config.validation import validate
from recvet.core.discovery import Plugin
from recvet.core.errors import CallError
from recvet.core.messages import Answer, Request
from recvet.plugins.loading import Factory, blaming, broken
from recvet.targets.function import FunctionTarget
from recvet.targets.secrets import Scrubber, public_settings, secrets_in


class PluggedTarget(FunctionTarget):
    def __init__(self, plugin: Plugin, config: TargetConfig, setup: Setup) -> None:
        factory, where = Factory(plugin), f"{setup.origin}: the target '{plugin.name}'"
        model = factory.settings_model(Section)
        own = config.model_extra or {}
        # It may ask for a key that all targets have, such as `timeout`.
        shared = config.model_dump(include=model.model_fields.keys() - own, exclude_none=True)
        settings = validate(model, own | shared, where, folder=setup.folder)
        with blaming(plugin, secrets_in(own)):
            recommender = factory.make(settings)
        if not callable(recommender):
            raise broken(plugin, "it must return a function that takes a recvet.Request")
        common = config.model_dump(include=TargetConfig.model_fields.keys() - {"kind"})
        super().__init__(
            PythonConfig(kind="python", function=plugin.name, **common), setup, recommender
        )
        self._without_secrets = Scrubber(list(secrets_in(own)))
        self._identity = {
            "kind": plugin.name,
            "plugin": plugin.package,
            "code": factory.code(),
            "settings": public_settings(config.model_dump(mode="json", include={*own, *shared})),
        }

    def description(self) -> dict[str, Any]:
        return super().description() | self._identity

    async def send(self, payload: Any, request: Request) -> Answer:
        try:
            return await super().send(payload, request)
        except CallError as error:
            raise CallError(self._without_secrets(str(error)), retry=error.retry) from None
