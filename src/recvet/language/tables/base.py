"""What every table of a language pack is."""

import re
from functools import cache
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from recvet.language.shipped import tested_cues

Sentences = Annotated[list[str], Field(min_length=1)]
"""Ways to say one thing."""


@cache
def _compiles(cue: str) -> str:
    """Cached, since a pack has more cues than `re` keeps, and they would push all else out."""
    try:
        if cue not in tested_cues():
            re.compile(f"(?:{cue})")
    except re.error as error:
        raise ValueError(f"this is no regular expression: {error.msg}") from None
    return cue


Cue = Annotated[str, AfterValidator(_compiles)]
Cues = list[Cue]
"""Regular expressions. Letter case is ignored."""


class PackTable(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", serialize_by_alias=True)
