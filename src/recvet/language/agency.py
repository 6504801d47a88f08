"""What the agent asks its LLM, and says."""

from recvet.language.table import PackTable


class AgentWording(PackTable):
    pass
