"""A recommender that must pass a check, and those that must fail it."""

from collections.abc import Callable
from copy import deepcopy
from os import PathLike
from typing import Any, NamedTuple

import recvet
from simulation import planted, world

Recommender = Callable[..., Any]


class Trial(NamedTuple):
    """`flawed` pairs a recommender with the metric that must expose it.

    `settings` narrow a check to keep it quick, or give it the tolerance that it lacks.
    """

    flawed: list[tuple[Recommender, str]]
    settings: dict[str, Any] = {}
    sound: Recommender = planted.Sound()
    data: Callable[[], recvet.Dataset] = world.dataset
    config: dict[str, Any] = {}

    def run(
        self, check: str, recommender: Recommender, out: PathLike[str], **options: Any
    ) -> dict[str, Any]:
        """On a copy of the recommender, since it may have a memory."""
        config = self.config | {"checks": {check: self.settings}}
        options = {"checks": [check], "config": config, "max_subjects": world.USERS, **options}
        return recvet.audit(deepcopy(recommender), self.data(), out=out, **options).to_dict()
