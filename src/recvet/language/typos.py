"""Slips that people make when they type."""

import random
import re

_WORD = re.compile(r"[^\W\d_]{4,}")


def misspell(text: str, rng: random.Random) -> str:
    """The text with a letter lost, doubled or swapped in one word. Its first letter stays."""
    words = list(_WORD.finditer(text))
    if not words:
        return text
    word = rng.choice(words)
    at = rng.randrange(word.start() + 1, word.end() - 1)
    before, this, following, after = text[:at], text[at], text[at + 1], text[at + 2 :]
    slips = {following, this + this + following, following + this} - {this + following}
    return before + rng.choice(sorted(slips)) + after
