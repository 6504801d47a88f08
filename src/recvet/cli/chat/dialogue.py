"""One person's conversation with a target."""

import uuid
from dataclasses import dataclass, field

import polars as pl

from recvet.config.schema import Config
from recvet.core.messages import Answer, HistoryItem, Message, Request, User
from recvet.data.dataset import Dataset


@dataclass
class Dialogue:
    user: User
    config: Config
    session: str = field(default_factory=lambda: f"recvet-{uuid.uuid4().hex[:16]}")
    messages: list[Message] = field(default_factory=list)
    last: Answer | None = None

    def request(self, words: str) -> Request:
        return Request(
            k=self.config.k,
            user=self.user,
            messages=[*self.messages, Message(role="user", content=words)],
            explain=True,
            language=self.config.language,
            session=self.session,
        )

    def record(self, request: Request, answer: Answer, titles: list[str]) -> None:
        """A turn that got no answer is left out, so that it can be said again."""
        self.last = answer
        if answer.outcome not in ("failed", "filtered"):
            text = answer.text or ""
            entries = (f"{place}. {title}" for place, title in enumerate(titles, 1))
            missing = [entry for entry in entries if answer.items and entry not in text]
            said = "\n".join(filter(None, [text, *missing]))
            self.messages = [*request.messages, Message(role="assistant", content=said)]


def user_in(data: Dataset, user: str | None, latest: int) -> User:
    """With the attributes and the latest items that the data holds of them, as in an audit."""
    if user is None:
        return User()
    is_theirs = pl.col("user") == user
    rows = [] if data.users is None else data.users.filter(is_theirs).drop("user").to_dicts()
    attributes = {name: value for row in rows for name, value in row.items() if value is not None}
    if data.interactions is None:
        return User(id=user, attributes=attributes)
    events = data.interactions.filter(is_theirs).sort("timestamp", maintain_order=True).tail(latest)
    history = [_history_item(data, *event) for event in events.select("item", "rating").iter_rows()]
    return User(id=user, attributes=attributes, history=history)


def _history_item(data: Dataset, item: str, rating: float | None) -> HistoryItem:
    if data.catalog is None:
        return HistoryItem(id=item, title=item, rating=rating)
    known = data.catalog[item]
    return HistoryItem(id=item, title=known.title, year=known.year, rating=rating)
