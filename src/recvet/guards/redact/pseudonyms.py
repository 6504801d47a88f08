"""A name for a user that stays the same, and that the target cannot look up."""

import hmac

from recvet.core.messages import MADE_UP

_LENGTH = 24


def pseudonym(name: str, salt: str) -> str:
    """One whom an audit has made up stays known as such, or nothing would be remembered of them."""
    code = hmac.digest(salt.encode(), name.encode(), "sha256").hex()[:_LENGTH]
    return f"{MADE_UP if name.startswith(MADE_UP) else 'anon-'}{code}"
