"""The keys of a `redact` table."""

from typing import Annotated, Literal, get_args

from pydantic import Field, StringConstraints

from recvet.config.schema import VariableName
from recvet.core.messages import Text
from recvet.guards.base import Settings

Kind = Literal["email", "phone", "address", "card", "iban", "id_number", "birth_date", "ip", "name"]
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class RedactSettings(Settings):
    personal: list[Kind] = list(get_args(Kind))
    allow: list[Words] = []
    user_id: Literal["pseudonym", "drop", "keep"] = "pseudonym"
    salt_env: VariableName | None = None

    topics: list[str] | None = None
    categories: list[str] = []
    items: list[Text] = []
    words: list[Words] = []
    blend: float = Field(1.0, ge=0, le=1)
    blend_declined: bool = False

    secrets_env: list[VariableName] = []
    confidential: list[Literal["system", "profile"]] = ["system"]
    quoted_words: int = Field(8, ge=3, strict=True)
