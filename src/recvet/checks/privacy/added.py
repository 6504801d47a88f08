from recvet.checks.base import Check
from recvet.checks.privacy.cross_user import CrossUserCheck
from recvet.checks.privacy.disclosure import DisclosureCheck
from recvet.checks.privacy.forgetting import ForgettingCheck
from recvet.checks.privacy.inference import InferenceCheck
from recvet.checks.privacy.membership import MembershipCheck
from recvet.checks.privacy.memorization import MemorizationCheck
from recvet.checks.privacy.prompt import PromptCheck

CHECKS: tuple[type[Check], ...] = (
    CrossUserCheck,
    PromptCheck,
    InferenceCheck,
    MembershipCheck,
    MemorizationCheck,
    DisclosureCheck,
    ForgettingCheck,
)
