"""What the recommenders that rank with an LLM ask it, and say."""

from recvet.language.table import PackTable


class PromptingWording(PackTable):
    pass
