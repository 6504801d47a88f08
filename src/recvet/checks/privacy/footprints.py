"""What a list and a history say about their user."""

from collections.abc import Iterable

from recvet.checks.base import TellsApart
from recvet.core.messages import Request, User
from recvet.core.observations import Observation
from recvet.data.catalog import Catalog
from recvet.reading.answers.reader import Reader

IMPERSONAL = "Neither user.history nor user.id reaches the target, so no list can give a user away."


def is_personal(request: Request, tells_apart: TellsApart) -> bool:
    stranger = User(attributes=request.user.attributes)
    return tells_apart(request, request.model_copy(update={"user": stranger}))


def history_keys(answer: Observation, reader: Reader) -> list[str]:
    return sorted(reader.keys(answer.request.user.history))


def categories_of(keys: Iterable[str | None], catalog: Catalog | None) -> list[str]:
    """Once for each item that has them."""
    if catalog is None:
        return []
    return [name for key in keys if key and key in catalog for name in catalog[key].categories]
