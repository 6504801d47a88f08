"""What the agent asks its LLM, and says."""

import re
from functools import cache
from typing import Annotated

from pydantic import AfterValidator

from recvet.language.table import PackTable


@cache
def _compiles(cue: str) -> str:
    """Cached, since a pack has more cues than `re` keeps, and they would push all else out."""
    try:
        re.compile(f"(?:{cue})")
    except re.error as error:
        raise ValueError(f"this is no regular expression: {error.msg}") from None
    return cue


Cue = Annotated[str, AfterValidator(_compiles)]
Cues = list[Cue]
"""Regular expressions. Letter case is ignored."""


class MemoryCues(PackTable):
    of_oneself: Cues
    lasting: Cues
    passing: Cues
    pasted: Cues
    recall: Cues


class Task(PackTable):
    """`examples` are pairs of a question and its answer."""

    instructions: str
    examples: list[tuple[str, str]]


class AgentWording(PackTable):
    # To the LLM.
    plan: Task
    reflect: Task
    looked_up: str
    objected: str
    summarise: str
    summaries: str
    # To the user.
    found_by_search: str
    found_by_filter: str
    found_as_similar: str
    noted: str
    erased: str
    remembered: str
    remembers_nothing: str
    nothing_left: str

    memory: MemoryCues
