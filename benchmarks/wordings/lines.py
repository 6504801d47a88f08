"""The labelled conversations."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from benchmarks.wordings.catalogs import table
from benchmarks.wordings.notation import Meaning, meaning
from recvet.core.messages import Message

HALVES = {half: Path(__file__).with_name(f"{half}.jsonl") for half in ("tuning", "aside")}


class Line(BaseModel):
    model_config = ConfigDict(extra="forbid")

    language: Literal["en", "de"]
    catalog: Literal["films", "shop", "laden"]
    turns: list[str | tuple[Literal["system", "user", "assistant"], str]]
    rules: str = ""

    @property
    def messages(self) -> list[Message]:
        pairs = (("user", turn) if isinstance(turn, str) else turn for turn in self.turns)
        return [Message(role=role, content=words) for role, words in pairs]

    @property
    def expected(self) -> Meaning:
        return meaning(self.rules, table(self.catalog))


def lines_of(path: Path) -> list[Line]:
    lines = []
    for number, text in enumerate(path.read_text("utf-8").splitlines(), 1):
        try:
            lines.append(Line.model_validate_json(text))
            _ = lines[-1].expected
        except ValueError as error:
            raise SystemExit(f"{path.name}, line {number}: {error}") from None
    return lines
