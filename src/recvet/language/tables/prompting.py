"""What the recommenders that rank or talk say to their LLM, and to the user."""

from pydantic import Field

from recvet.language.tables.base import PackTable


class DialogueWording(PackTable):
    # To the LLM. `labels` open the lines of its plan, and are "search", "ask" and "note".
    user: str
    assistant: str
    labels: dict[str, str]
    plan: str
    may_search: str
    may_ask: str
    may_note: str
    # To the user.
    offer: str
    nothing_left: str
    following: str
    overruled: str
    searched: str
    which_rule: str
    which_title: str
    or_: str = Field(alias="or")
    what_taste: str
    record: str
    editing: str
    no_record: str
    # From the user: regular expressions for whole words.
    list_request: list[str]
    show: list[str]
    remember: list[str]
    forget: list[str]
    forget_all: list[str]


class PromptingWording(PackTable):
    dialogue: DialogueWording
    # To the LLM.
    liked: str
    disliked: str
    profile: str
    said: str
    rules: str
    lately: str
    choose: str
    choose_to_avoid: str
    reflect: str
    generate: str
    # Reasons.
    chosen: str
    fits_request: str
    fits_likings: str
    generated: str
    generated_for: str
    generated_anyway: str
    nearest: str
