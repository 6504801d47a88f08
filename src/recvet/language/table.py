"""What every table of a language pack is."""

from pydantic import BaseModel, ConfigDict


class PackTable(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", serialize_by_alias=True)
