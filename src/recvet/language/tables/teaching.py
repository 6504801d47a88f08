"""What a fine-tuned model is prompted with, and the sentences of generated examples."""

from pydantic import Field

from recvet.language.tables.base import PackTable


class Headings(PackTable):
    """A saved model keeps its own copy, since it has learned these very words."""

    candidates: str
    user: str
    assistant: str
    history: str
    why: str


class TeachingWording(PackTable):
    headings: Headings
    wants: list[str] = Field(min_length=1)
    rejects: list[str] = Field(min_length=1)
    openings: list[str] = Field(min_length=1)
    questions: list[str] = Field(min_length=1)
    suggestions: list[str] = Field(min_length=1)
    reason: str
    remarks: list[str] = Field(min_length=1)
