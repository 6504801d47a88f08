"""What the recommenders that rank or talk say to their LLM, and of its picks."""

from recvet.language.table import PackTable


class PromptingWording(PackTable):
    liked: str
    disliked: str
    profile: str
    said: str
    rules: str
    choose: str
    choose_to_avoid: str
