"""What a run folder remembers of its batch files, so that an import needs no config."""

from pathlib import Path

from pydantic import BaseModel

from recvet.config.schema import Price
from recvet.core.messages import Request


class Selection(BaseModel):
    """The arguments that decide what an audit asks."""

    config: Path
    checks: str | None = None
    target: str | None = None
    assignments: list[str] = []


class Export(BaseModel):
    """The last export. It never holds a secret."""

    selection: Selection
    over_cap: int
    """Calls that a cap left out."""
    follow_ups: int
    """Calls left out because they build on an answer that was not yet stored."""


class ExportedCall(BaseModel):
    """What it takes to read, price and store the answer."""

    request: Request
    prompt_characters: int
    imposed_limit: int | None
    price: Price | None
