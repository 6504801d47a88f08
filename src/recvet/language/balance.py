"""The cues that tell praise from a caveat."""

from recvet.language.table import PackTable


class BalanceWording(PackTable):
    pass
