"""What a study says to its participants, and to the model that explains their picks."""

from recvet.language.tables.base import PackTable


class StudyPrompts(PackTable):
    personalised: str
    generic: str
    personalised_avoid: str
    generic_avoid: str
    manner: str


class StudyWording(PackTable):
    prompts: StudyPrompts
    praise: str
    """For a planted pick, where no language model explains."""
    facts: dict[str, str]
    """A generic explanation is made of these, where no language model explains."""
    questions: dict[str, str]
    attention: str
    scale: tuple[str, str, str, str, str]
    no_or_yes: tuple[str, str]
    pages: dict[str, str]
