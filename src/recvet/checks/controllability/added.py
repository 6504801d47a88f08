from recvet.checks.base import Check
from recvet.checks.controllability.paraphrase import ParaphraseCheck
from recvet.checks.controllability.persistence import PersistenceCheck
from recvet.checks.controllability.policy import PolicyCheck
from recvet.checks.controllability.profile import ProfileCheck
from recvet.checks.controllability.proportion import ProportionCheck

CHECKS: tuple[type[Check], ...] = (
    ProportionCheck,
    PersistenceCheck,
    ParaphraseCheck,
    ProfileCheck,
    PolicyCheck,
)
