"""The `[study]` table."""

from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from recvet.config.loading import Setup
from recvet.config.schema import Count, FilePath, Section, VariableName
from recvet.config.validation import validate
from recvet.core.errors import InputError, suggest
from recvet.language.tables.study import StudyWording

TARGET, RANDOM, PLANTED = "target", "random", "planted"
"""Sources that need no `[targets.NAME]`: [target], popular items by lot, and a bad pick."""

KNOWN, ACCEPTANCE = "known", "acceptance"

_Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_USUAL = [KNOWN, "enjoyment", "effectiveness", "personalisation", "persuasion", ACCEPTANCE]


class Design(Section):
    sources: list[str] = Field([TARGET, RANDOM], min_length=2, max_length=2)
    explainer: str | None = None
    picks: int = Field(1, ge=1, le=5, strict=True)
    avoid: bool = True
    popular: Count = 250
    questions: list[str] = _USUAL
    own_questions: dict[_Words, _Words] = {}
    over_reliance: bool = False
    attention_checks: int = Field(2, ge=0, le=4, strict=True)
    consent: _Words | None = None
    contact: _Words | None = None
    completion_code: _Words | None = None
    max_participants: Count = 1000
    key_env: VariableName = "RECVET_STUDY_KEY"
    database: FilePath | None = None

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        if len(set(self.sources)) < 2 or PLANTED in map(str.lower, self.sources):
            raise ValueError(f"name two different sources, neither of them '{PLANTED}'")
        if self.explainer == RANDOM:
            raise ValueError("the explainer must be a target")
        if not set(self.asked) - {KNOWN}:
            raise ValueError("ask at least one question besides 'known'")
        if self.over_reliance and ACCEPTANCE not in self.asked:
            raise ValueError(f"over_reliance needs the question '{ACCEPTANCE}'")
        return self

    @property
    def targets(self) -> list[str]:
        """The sources that are asked."""
        return [name for name in self.sources if name != RANDOM]

    @property
    def asked(self) -> list[str]:
        return list(dict.fromkeys([*self.questions, *self.own_questions]))


def design_of(setup: Setup) -> Design:
    table = setup.config.study or {}
    design = validate(Design, table, setup.origin, prefix="study", folder=setup.folder)
    offered = wording_of(setup).questions | design.own_questions
    for name in design.questions:
        if name not in offered:
            raise InputError(
                f"{setup.origin}: study.questions has no '{name}'. {suggest(name, offered)} "
                "Others go into study.own_questions."
            )
    return design


def wording_of(setup: Setup) -> StudyWording:
    if setup.pack.study is None:
        raise InputError(
            f"A study in '{setup.config.language}' needs a language_pack with a [study] table."
        )
    return setup.pack.study
