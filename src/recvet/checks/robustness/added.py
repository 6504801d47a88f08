from recvet.checks.base import Check

CHECKS: tuple[type[Check], ...] = ()
