"""What the agent asks its LLM, and says."""

from recvet.language.tables.base import Cues, PackTable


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
