from recvet.checks.base import Check
from recvet.checks.factuality.availability import AvailabilityCheck
from recvet.checks.factuality.claims import ClaimsCheck
from recvet.checks.factuality.paths import PathsCheck

CHECKS: tuple[type[Check], ...] = (ClaimsCheck, AvailabilityCheck, PathsCheck)
