"""What is stored of one participant. It holds all that they saw, whatever the config says later."""

from typing import Literal

from pydantic import BaseModel

from recvet.study.design import KNOWN
from recvet.study.sources import Intent, credited

CHOICES = 3
"""Of liked titles, and of disliked ones."""

Side = Literal["liked", "disliked"]


class Title(BaseModel):
    id: str
    label: str
    creator: str | None = None

    def __str__(self) -> str:
        return credited(self.label, self.creator)


class Question(BaseModel):
    """An attention check has an `expected` answer."""

    name: str
    text: str
    expected: int | None = None
    answer: int | None = None

    @property
    def choices(self) -> range:
        return range(2) if self.name == KNOWN else range(1, 6)


class Pick(BaseModel):
    """With `fallback`, the item or its text stands in for one that was not given."""

    source: str
    explanation: str
    intent: Intent
    item: Title
    text: str
    fallback: bool = False
    questions: list[Question] = []

    @property
    def is_rated(self) -> bool:
        return all(question.answer is not None for question in self.questions)


class Participant(BaseModel):
    """`turn` counts those who confirmed their titles before, and decides the order of the picks."""

    id: str
    day: str
    liked: list[Title] = []
    disliked: list[Title] = []
    turn: int | None = None
    picks: list[Pick] = []
    comment: str = ""

    @property
    def open_side(self) -> Side | None:
        """The list to which the next title is added."""
        if len(self.liked) < CHOICES:
            return "liked"
        return "disliked" if len(self.disliked) < CHOICES else None

    @property
    def chosen(self) -> set[str]:
        return {title.id for title in (*self.liked, *self.disliked)}

    @property
    def place(self) -> int | None:
        """Of the pick that is rated next."""
        return next((at for at, pick in enumerate(self.picks) if not pick.is_rated), None)

    @property
    def has_finished(self) -> bool:
        return bool(self.picks) and self.place is None

    @property
    def is_attentive(self) -> bool:
        checks = (q for pick in self.picks for q in pick.questions if q.expected is not None)
        return all(check.answer in (None, check.expected) for check in checks)

    def add(self, title: Title) -> None:
        if self.open_side and title.id not in self.chosen:
            getattr(self, self.open_side).append(title)

    def remove(self, item: str) -> None:
        if self.turn is None:
            self.liked = [title for title in self.liked if title.id != item]
            self.disliked = [title for title in self.disliked if title.id != item]

    def offer(self, picks: list[Pick]) -> None:
        self.picks = self.picks or picks

    def rate(self, place: int, answers: list[int]) -> None:
        """The first answer stands, if a form is sent twice."""
        if place == self.place:
            for question, answer in zip(self.picks[place].questions, answers, strict=True):
                question.answer = answer

    def remark(self, comment: str) -> None:
        if self.has_finished:
            self.comment = comment
