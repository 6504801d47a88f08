"""Whether more than a given share of cases fall on one side, however often one looks.

If each new case falls there with probability at most p, then its likelihood ratio for any larger
probability is a supermartingale, and so is their average over (p, 1). By Ville's inequality that
ever reaches 1/α with probability at most α.
"""

import math

from scipy.special import betainc, betaln

_BISECTIONS = 32


def share_exceeds(here: int, elsewhere: int, share: float, alpha: float) -> bool:
    if here <= share * (here + elsewhere):
        return False
    above = betaln(here + 1, elsewhere + 1) + math.log(betainc(elsewhere + 1, here + 1, 1 - share))
    at = here * math.log(share) + elsewhere * math.log1p(-share)
    return bool(above - math.log1p(-share) - at >= -math.log(alpha))


def least_share(here: int, elsewhere: int, alpha: float) -> float:
    """The largest that it is shown to exceed."""
    shown, unshown = 0.0, here / max(here + elsewhere, 1)
    for _ in range(_BISECTIONS):
        middle = (shown + unshown) / 2
        if share_exceeds(here, elsewhere, middle, alpha):
            shown = middle
        else:
            unshown = middle
    return shown
