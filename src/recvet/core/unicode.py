"""Unicode's normal forms, in linear time."""

import re
import unicodedata
from typing import Literal

_SHORT = 200
# Marks are no word characters, but for two half-width ones. No script stacks as many.
_RUN_OF_MARKS = re.compile(r"((?:[^\w\x00-\x7f]|[\uff9e\uff9f]){30})")


def normalize(form: Literal["NFC", "NFKC", "NFKD"], text: str) -> str:
    """Python sorts a run of combining marks in quadratic time, so a long one goes in pieces."""
    if len(text) <= _SHORT:
        return unicodedata.normalize(form, text)
    if text.isascii() or unicodedata.is_normalized(form, text):
        return text
    return "".join(unicodedata.normalize(form, piece) for piece in _RUN_OF_MARKS.split(text))
