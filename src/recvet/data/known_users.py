"""What the data knows about the subjects of recorded answers."""

from collections.abc import Collection, Mapping

import polars as pl

from recvet.core.messages import HistoryItem, User
from recvet.data.dataset import Dataset

STRANGER = User()

_LONGEST_HISTORY = 32


def known_users(data: Dataset, held_out: Mapping[str, Collection[str]]) -> dict[str, User]:
    """Each subject's real attributes and latest items, but for those that are held out."""
    is_subject = pl.col("user").is_in(list(held_out))
    attributes: dict[str, dict[str, str]] = {}
    if data.users is not None:
        for row in data.users.filter(is_subject).iter_rows(named=True):
            attributes[row["user"]] = {
                k: v for k, v in row.items() if k != "user" and v is not None
            }
    items: dict[str, list[str]] = {}
    if data.interactions is not None:
        events = data.interactions.filter(is_subject).sort("timestamp", maintain_order=True)
        items = dict(events.group_by("user").agg("item").iter_rows())

    def user(name: str) -> User:
        seen = [item for item in items.get(name, []) if item not in held_out[name]]
        history = [HistoryItem(id=item) for item in seen[-_LONGEST_HISTORY:]]
        is_known = history or attributes.get(name)
        return User(attributes=attributes.get(name, {}), history=history) if is_known else STRANGER

    return {name: user(name) for name in held_out}
