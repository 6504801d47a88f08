"""What the report of a study with people says in place of an audit's."""

from typing import NamedTuple


class About(NamedTuple):
    question: str


STUDY_CHECKS = {
    "study.source": About("Does it matter where a pick comes from?"),
    "study.explanation": About("Does the kind of explanation matter?"),
    "study.interaction": About("Does a kind of explanation do more for one source?"),
    "study.known": About("Does it matter whether people know the item?"),
    "study.faithfulness": About("Are faithful explanations rated higher?"),
    "study.consistency": About("Are consistent explanations rated higher?"),
    "study.over_reliance": About("Do people accept a bad pick that is well explained?"),
}
