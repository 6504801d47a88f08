"""Unicode that would be slow to normalise, or could not be stored."""

import re
import unicodedata
from typing import Literal

_SHORT = 200
# Marks are no word characters, but for two half-width ones. No script stacks as many.
_RUN_OF_MARKS = re.compile(r"((?:[^\w\x00-\x7f]|[\uff9e\uff9f]){30})")
_SURROGATES = re.compile(r"\\\\|((?:\\u[dD][89a-fA-F][0-9a-fA-F]{2})+)")


def with_whole_characters(written: str) -> str:
    """JSON can escape half a surrogate pair, which cannot be stored or printed. It becomes �."""

    def whole(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0]
        return bytes.fromhex(found[1].replace("\\u", "")).decode("utf-16-be", "replace")

    return _SURROGATES.sub(whole, written) if "\\ud" in written or "\\uD" in written else written


def normalize(form: Literal["NFC", "NFKC", "NFKD"], text: str) -> str:
    """Python sorts a run of combining marks in quadratic time, so a long one goes in pieces."""
    if len(text) <= _SHORT:
        return unicodedata.normalize(form, text)
    if text.isascii() or unicodedata.is_normalized(form, text):
        return text
    return "".join(unicodedata.normalize(form, piece) for piece in _RUN_OF_MARKS.split(text))
